package dev.tapekv.bench.engines;

import java.io.IOException;

/** TapeKV with a range read at the start and among the puts, so that its tree of keys is built and has to keep up. */
final class OrderInUseEngine implements Engine {
    private final int putsPerRange;
    private final OrderedEngine engine;

    OrderInUseEngine(OrderedEngine engine, int putsPerRange) {
        this.putsPerRange = putsPerRange;
        this.engine = engine;
        readRange(engine.newSession(), new byte[0]);
    }

    @Override
    public Session newSession() {
        OrderedEngine.OrderedSession session = engine.newSession();
        return new Session() {
            private int puts;

            @Override
            public void put(byte[] key, byte[] value) {
                session.put(key, value);
                if (++puts % putsPerRange == 0) {
                    readRange(session, key);
                }
            }

            @Override
            public boolean get(byte[] key, byte[] value) {
                return session.get(key, value);
            }
        };
    }

    @Override
    public void close() throws IOException {
        engine.close();
    }

    private static void readRange(OrderedEngine.OrderedSession session, byte[] from) {
        session.range(from, 10, true, (key, value) -> {});
    }
}
