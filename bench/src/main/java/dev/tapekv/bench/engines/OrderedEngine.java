package dev.tapekv.bench.engines;

import dev.tapekv.bench.harness.Entries;

/** A map that can be read in the order of its keys, as unsigned bytes. */
public interface OrderedEngine extends Engine {
    /** The limit of a range that runs to the last key. */
    int NO_LIMIT = Integer.MAX_VALUE;

    /** Takes copies on the heap, which are good until it returns. */
    @FunctionalInterface
    interface Visitor {
        /** The value has no meaning if only keys were asked for. */
        void visit(byte[] key, byte[] value);
    }

    interface OrderedSession extends Session {
        /** Visits the first {@code limit} entries from {@code from} on, or all that there are. */
        void range(byte[] from, int limit, boolean withValues, Visitor visitor);

        /** Visits every entry, in the order that is fastest. */
        default void visitAll(Visitor visitor) {
            range(new byte[KEY_BYTES], NO_LIMIT, true, visitor);
        }
    }

    @Override
    OrderedSession newSession();

    /** Fills an empty store with the standard entries, in random key order unless that would take many minutes. */
    default void load(int entries) {
        Entries.putAll(entries, newSession()::put);
    }
}
