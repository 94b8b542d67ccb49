package dev.tapekv;

import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Code that runs next to the data. An operator installs it as a {@link Plugin}, or an embedder registers it; clients
 * only call it by name. Any thread may run it, several at once unless it is atomic. One that throws changes nothing,
 * and its caller gets a {@link ProcedureException}.
 */
public sealed interface Procedure {
    /** Types a lambda as {@link Atomic}. */
    static Procedure atomic(Atomic body) {
        return body;
    }

    /** Types a lambda as {@link Blocking}. */
    static Procedure blocking(Blocking body) {
        return body;
    }

    /** A {@link Scanning} procedure over the keys that start with {@code prefix}. */
    static Procedure scanning(byte[] prefix, BiFunction<Item, List<byte[]>, byte @Nullable []> match) {
        byte[] ownPrefix = prefix.clone();
        return new Scanning() {
            @Override
            public byte[] prefix() {
                return ownPrefix;
            }

            @Override
            public byte @Nullable [] match(Item item, List<byte[]> arguments) {
                return match.apply(item, arguments);
            }
        };
    }

    /**
     * Reads and writes with the store to itself, all or nothing. Everyone else waits meanwhile, so it must be quick and
     * must not block. A cluster runs it on its leader alone, so it may use the clock and random numbers. It is run again if
     * that leader is replaced before the writes commit, so it should have no effect outside the store.
     */
    @FunctionalInterface
    non-sealed interface Atomic extends Procedure {
        /**
         * Returns the result, or null for none.
         *
         * @param store for this thread, until the return; it has no asynchronous calls and no procedures
         */
        byte @Nullable [] run(KeyValueStore store, List<byte[]> arguments) throws Exception;
    }

    /** Sees the store's items a slice at a time, as {@link KeyValueStore#scan} does, while others are served. */
    non-sealed interface Scanning extends Procedure {
        /** Only keys that start with this are shown. */
        byte[] prefix();

        /** Returns what to send to the caller for this item, or null to leave it out. */
        byte @Nullable [] match(Item item, List<byte[]> arguments) throws Exception;
    }

    /** May take its time and wait for other things: it has a thread of its own, and holds nobody up. */
    @FunctionalInterface
    non-sealed interface Blocking extends Procedure {
        /**
         * Returns the result, or null for none.
         *
         * @param store for reading, until the return; others write between its calls
         * @param writes committed for it when it returns; if one of the batch's requirements fails, so does the call
         */
        byte @Nullable [] run(KeyValueStore store, Batch writes, List<byte[]> arguments) throws Exception;
    }
}
