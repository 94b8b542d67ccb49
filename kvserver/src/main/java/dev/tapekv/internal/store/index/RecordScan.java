package dev.tapekv.internal.store.index;

/** An {@link IndexScan} that has the records in the CPU's cache by the time that it shows where they are. */
public final class RecordScan {
    public interface Visitor {
        void visit(long hash, long position);
    }

    private final LiveRecords records;
    private final int space;
    private final boolean withValues;
    private final Visitor visitor;
    private final CacheWarmer warmer = new CacheWarmer();
    private final long[] hashes = new long[PrefetchKeys.CAPACITY];
    private final long[] positions = new long[PrefetchKeys.CAPACITY];
    private int count;

    public RecordScan(LiveRecords records, int space, boolean withValues, Visitor visitor) {
        this.records = records;
        this.space = space;
        this.withValues = withValues;
        this.visitor = visitor;
    }

    /** Shows about so many records, and returns the next cursor, 0 at the end. */
    public long run(long cursor, int keys) {
        long next = IndexScan.scan(records.index(space), cursor, keys, this::gather);
        show();
        return next;
    }

    private void gather(long hash, long address) {
        hashes[count] = hash;
        positions[count++] = records.log().positionOf(address);
        if (count == positions.length) {
            show();
        }
    }

    private void show() {
        warmer.records(records, space, positions, count, withValues);
        for (int i = 0; i < count; i++) {
            visitor.visit(hashes[i], positions[i]);
        }
        count = 0;
    }
}
