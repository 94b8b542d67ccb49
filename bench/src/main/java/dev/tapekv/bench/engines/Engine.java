package dev.tapekv.bench.engines;

import dev.tapekv.bench.harness.Entries;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An embedded map under test. Callers reuse their arrays. A JVM loads one kind only, so calls are inlined. */
public interface Engine extends AutoCloseable {
    int KEY_BYTES = Entries.KEY_BYTES;
    int VALUE_BYTES = Entries.VALUE_BYTES;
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

    /** For a store that returns an array, or null for none. */
    static boolean copyOut(byte @Nullable [] stored, byte[] copy) {
        if (stored != null) {
            System.arraycopy(stored, 0, copy, 0, stored.length);
        }
        return stored != null;
    }

    Session newSession();

    /** Puts freshly loaded data into the shape that reads best. Never timed. */
    default void optimize() {}

    @Override
    void close() throws IOException;
}
