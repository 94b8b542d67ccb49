package dev.tapekv.internal.metrics;

import java.util.concurrent.atomic.AtomicLong;

/** How often a read found its key, and how often not. Any thread may read the counts. */
public final class Lookups {
    private final AtomicLong hits = new AtomicLong();
    private final AtomicLong misses = new AtomicLong();

    public void count(boolean found) {
        (found ? hits : misses).incrementAndGet();
    }

    /** Costs no more than a plain increment, where a single thread does all the counting. */
    public void countAlone(boolean found) {
        AtomicLong counter = found ? hits : misses;
        counter.setOpaque(counter.getPlain() + 1);
    }

    public long hits() {
        return hits.get();
    }

    public long misses() {
        return misses.get();
    }
}
