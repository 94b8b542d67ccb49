package dev.tapekv.internal.metrics;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.LongStream;

/** All latencies since the start, counted under bounds that every server shares, so that servers can be summed. */
final class LatencyBuckets {
    /** 1, 2.5 and 5 times the powers of ten, from 10 µs to 5 s. */
    static final long[] BOUNDS_NANOS = LongStream.iterate(10_000, n -> n <= 1_000_000_000, n -> 10 * n)
            .flatMap(n -> LongStream.of(n, n * 5 / 2, n * 5))
            .toArray();

    /** The last has no bound. */
    private final AtomicLongArray counts = new AtomicLongArray(BOUNDS_NANOS.length + 1);

    void record(long latencyNanos, int requests) {
        int bucket = 0;
        while (bucket < BOUNDS_NANOS.length && latencyNanos > BOUNDS_NANOS[bucket]) {
            bucket++;
        }
        counts.addAndGet(bucket, requests);
    }

    long count(int bucket) {
        return counts.get(bucket);
    }
}
