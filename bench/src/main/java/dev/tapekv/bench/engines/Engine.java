package dev.tapekv.bench.engines;

import java.io.IOException;

/** An embedded map under test. Callers reuse their arrays. A JVM loads one kind only, so calls are inlined. */
public interface Engine extends AutoCloseable {
    int KEY_BYTES = 16;
    int VALUE_BYTES = 100;
    /** The keys in one {@link Session#getAll}. */
    int BATCH_KEYS = 32;

    /** What one thread uses. */
    interface Session {
        void put(byte[] key, byte[] value);

        /** Copies the key's value out, and returns whether there is one. */
        boolean get(byte[] key, byte[] value);

        /** Copies out the values of several keys, in the store's best way. Returns whether all were there. */
        default boolean getAll(byte[][] keys, byte[][] values) {
            boolean found = true;
            for (int index = 0; index < keys.length; index++) {
                found &= get(keys[index], values[index]);
            }
            return found;
        }
    }

    Session newSession();

    /** Puts freshly loaded data into the shape that reads best. Never timed. */
    default void optimize() {}

    @Override
    void close() throws IOException;
}
