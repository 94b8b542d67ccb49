package dev.tapekv.internal.http.routes;

import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.PinnedValue;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.xnio.IoUtils;

/** The GETs of one IO thread, looked up many at a time so that their cache misses overlap. */
final class GetBatcher {
    private static final int CHECK_SLICE_BYTES = 16 << 10;

    /** The actor's own, whichever thread that is. */
    private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

    /** A key that is present. Its value is copied if small, pinned if large, and neither if it was not wanted. */
    @SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
    record Found(
            long version,
            long expiresAtMillis,
            String mediaType,
            int length,
            byte @Nullable [] copy,
            @Nullable PinnedValue pin) {}

    private final Backend backend;
    private final Executor ioThread;
    private final TurnBatch<Lookup> turn;

    GetBatcher(Backend backend, Executor ioThread) {
        this.backend = backend;
        this.ioThread = ioThread;
        this.turn = new TurnBatch<>(ioThread, this::send);
    }

    /** Goes on with what was found, or with null. The exchange owns any pin. */
    void find(HttpExchange exchange, byte[] key, boolean withValue, Consumer<@Nullable Found> next) {
        exchange.pause();
        turn.add(new Lookup(exchange, Slice.of(key), withValue, next));
    }

    private void send(List<Lookup> lookups) {
        var unused = backend.read(access -> SCRATCH.get().runAll(access, lookups))
                .whenComplete((done, failure) -> handBack(lookups, failure));
    }

    private void handBack(List<Lookup> lookups, @Nullable Throwable failure) {
        try {
            ioThread.execute(() -> lookups.forEach(lookup -> lookup.finish(failure)));
        } catch (RejectedExecutionException serverStopped) {
            lookups.forEach(Lookup::close);
        }
    }

    private static final class Scratch {
        private final Entry entry = new Entry();
        private final PrefetchKeys prefetch = new PrefetchKeys();

        List<Lookup> runAll(ReadAccess access, List<Lookup> lookups) {
            for (Lookup lookup : lookups) {
                prefetch.add(lookup.key);
                if (prefetch.isFull()) {
                    access.prefetch(prefetch);
                }
            }
            access.prefetch(prefetch);
            lookups.forEach(lookup -> lookup.run(access, entry));
            return lookups;
        }
    }

    private static final class Lookup implements AutoCloseable {
        private final HttpExchange exchange;
        private final Slice key;
        private final boolean withValue;
        private final Consumer<@Nullable Found> next;
        private @Nullable Found found;
        /** A pin of a large value whose checksum is yet to be verified. Until then, nothing found may be shown. */
        private @Nullable PinnedValue unchecked;

        private @Nullable RuntimeException ownFailure;

        Lookup(HttpExchange exchange, Slice key, boolean withValue, Consumer<@Nullable Found> next) {
            this.exchange = exchange;
            this.key = key;
            this.withValue = withValue;
            this.next = next;
        }

        void run(ReadAccess access, Entry entry) {
            try {
                if (access.getUnchecked(key, entry)) {
                    unchecked = entry.isUnchecked() ? entry.pin() : null;
                    found = new Found(
                            entry.version(),
                            entry.expiresAtMillis(),
                            entry.mediaType().toString(),
                            entry.valueLength(),
                            withValue && !entry.isLarge() ? entry.copyValue() : null,
                            withValue && entry.isLarge() ? entry.pin() : null);
                }
            } catch (RuntimeException damagedKey) {
                ownFailure = damagedKey; // The others in the message are served.
            }
        }

        void finish(@Nullable Throwable sharedFailure) {
            exchange.own(this);
            Throwable failure = sharedFailure == null ? ownFailure : sharedFailure;
            exchange.resume(failure == null ? this::verifyAndGoOn : () -> exchange.fail(failure));
        }

        private void verifyAndGoOn() {
            PinnedValue value = unchecked;
            if (value == null) {
                next.accept(found);
            } else {
                exchange.compute(value.length(), () -> readThrough(value), verified -> next.accept(found));
            }
        }

        /** Throws if the value is damaged, or the exchange has ended and closed it. */
        private static PinnedValue readThrough(PinnedValue value) {
            byte[] scratch = new byte[CHECK_SLICE_BYTES];
            while (value.remaining() > 0) {
                value.read(scratch, 0, scratch.length);
            }
            return value;
        }

        @Override
        public void close() {
            IoUtils.safeClose(unchecked);
            IoUtils.safeClose(found == null ? null : found.pin());
        }
    }
}
