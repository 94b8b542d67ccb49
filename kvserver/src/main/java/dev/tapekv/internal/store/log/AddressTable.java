package dev.tapekv.internal.store.log;

import static dev.tapekv.internal.store.log.Segment.GRANULE_BYTES;
import static dev.tapekv.internal.store.log.Segment.GRANULE_SHIFT;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.disk.CacheLineLoader;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * From a position, or the low bits of it that the index keeps, to its segment in one step: a table by the low bits of the
 * granule. It never has a collision, because new segments start where it is free, and it grows to keep that easy.
 */
final class AddressTable {
    private static final int MIN_GRANULES = 16;
    private static final int MAX_GRANULES = (int) (Log.ADDRESSED_BYTES >>> GRANULE_SHIFT);

    /** The positions that a segment takes. */
    record Span(long start, long end) {
        static Span of(Segment segment) {
            return new Span(segment.start(), segment.nextStart());
        }
    }

    private @Nullable Segment[] segments = {};
    private @Nullable ByteBuffer[] bytes = {};

    AddressTable(List<Segment> present) {
        fit(present);
    }

    /** Enters these segments in place of all others, and grows until none collide. */
    void fit(List<Segment> present) {
        int size = Math.max(MIN_GRANULES, segments.length);
        while (!rebuild(present, size)) {
            if (size == MAX_GRANULES) {
                throw new DamagedDataException("two segments have the same addresses; run 'tapekv verify'");
            }
            size *= 2;
        }
    }

    private boolean rebuild(List<Segment> present, int size) {
        segments = new Segment[size];
        bytes = new ByteBuffer[size];
        return present.stream().allMatch(segment -> fill(segment, segment));
    }

    Segment segmentAt(long position) {
        Segment segment = segments[indexOf(position)];
        if (segment == null || position < segment.start() || position - segment.start() >= segment.capacity()) {
            throw outside();
        }
        return segment;
    }

    Segment segmentOf(long address) {
        Segment segment = segments[indexOf(address << 3)];
        if (segment == null || segment.positionOf(address) - segment.start() >= segment.capacity()) {
            throw outside();
        }
        return segment;
    }

    private static DamagedDataException outside() {
        return new DamagedDataException("the index points outside the log; stop the store and run 'tapekv verify'");
    }

    void startLoading(CacheLineLoader loader, long bytesEach) {
        loader.start(bytes, bytesEach);
    }

    void addTo(CacheLineLoader loader, long position) {
        Segment segment = segmentAt(position);
        loader.add(indexOf(position), segment.offsetOf(position), segment.end());
    }

    /** Enters a segment, or with null takes it out. Returns whether its granules were free. */
    boolean fill(Segment range, @Nullable Segment value) {
        boolean free = true;
        for (long position = range.start(); position < range.nextStart(); position += GRANULE_BYTES) {
            free &= segments[indexOf(position)] == null;
            segments[indexOf(position)] = value;
            bytes[indexOf(position)] = value == null ? null : value.bytes();
        }
        return free;
    }

    /**
     * The first start from {@code from} on at which a new segment collides with none of {@code present}, which are in this
     * table, nor of {@code reserved}; or {@link Log#NO_START}.
     */
    long freeStart(long from, int capacity, List<Segment> present, List<Span> reserved) {
        int wanted = (capacity + GRANULE_BYTES - 1) >>> GRANULE_SHIFT;
        while (true) {
            BitSet taken = new BitSet(segments.length);
            present.forEach(segment -> mark(taken, Span.of(segment)));
            reserved.forEach(span -> mark(taken, span));
            boolean largest = segments.length == MAX_GRANULES;
            if (largest || 2 * (taken.cardinality() + wanted) <= segments.length) {
                int run = 0;
                for (long passed = 0; passed < segments.length + wanted; passed++) {
                    run = taken.get(indexOf(from + passed * GRANULE_BYTES)) ? 0 : run + 1;
                    if (run == wanted) {
                        return from + (passed + 1 - wanted) * GRANULE_BYTES;
                    }
                }
            }
            if (largest) {
                return Log.NO_START;
            }
            rebuild(present, 2 * segments.length);
        }
    }

    private void mark(BitSet taken, Span span) {
        for (long position = span.start; position < span.end; position += GRANULE_BYTES) {
            taken.set(indexOf(position));
        }
    }

    private int indexOf(long position) {
        return (int) (position >>> GRANULE_SHIFT) & (segments.length - 1);
    }
}
