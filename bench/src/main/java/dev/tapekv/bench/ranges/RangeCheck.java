package dev.tapekv.bench.ranges;

import dev.tapekv.bench.engines.OrderedEngine;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Entries;

/** Checks one range after another, cheaply enough to be timed with them: the start, the order, and every value. */
final class RangeCheck implements OrderedEngine.Visitor {
    private final long lastHead;
    private boolean withValues;
    private long head;
    private int count;

    RangeCheck(int entries) {
        lastHead = Entries.heads(entries).max().orElseThrow();
    }

    /** @param firstHead the {@link Entries#head} of the key that must come first */
    void begin(long firstHead, boolean expectValues) {
        head = firstHead;
        withValues = expectValues;
        count = 0;
    }

    @Override
    public void visit(byte[] key, byte[] value) {
        long next = Entries.head(key);
        BenchFailure.check(count == 0 ? next == head : next > head, "a range starts elsewhere, or is out of order");
        if (withValues) {
            Entries.check(Entries.longAt(key, Long.BYTES), true, value);
        }
        head = next;
        count++;
    }

    /** Returns how many entries the range had. */
    int end(int limit) {
        BenchFailure.check(
                count == limit || (count > 0 && count < limit && head == lastHead), "a range has the wrong length");
        return count;
    }
}
