package dev.tapekv.internal.store.log;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.disk.CacheLineLoader;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The segments in use, oldest first, and the way from a position to its segment. Guarded by the store's lock. */
public final class Log {
    /** The index keeps only the low bits of a position, so the log spans at most this. */
    public static final long MAX_SPAN_BYTES = 1L << 40;

    private final ArrayDeque<Segment> segments = new ArrayDeque<>();
    /** A ring, with an element for each granule between head and tail. */
    private @Nullable Segment[] byGranule = new Segment[16];

    private @Nullable ByteBuffer[] bytesByGranule = new ByteBuffer[byGranule.length];

    private Segment tail;
    private long head;
    private long sealedRecordBytes;

    public Log(Segment first) {
        head = first.start();
        tail = first;
        segments.add(first);
        enter(first);
    }

    public static long addressOf(long position) {
        return (position & (MAX_SPAN_BYTES - 1)) >>> 3;
    }

    public long positionOf(long address) {
        return head + (((address << 3) - head) & (MAX_SPAN_BYTES - 1));
    }

    public Segment segmentAt(long position) {
        Segment segment = byGranule[granule(position)];
        if (segment == null || position < segment.start() || position - segment.start() >= segment.capacity()) {
            throw new DamagedDataException("the index points outside the log; stop the store and run 'tapekv verify'");
        }
        return segment;
    }

    public void startLoading(CacheLineLoader loader, long bytesEach) {
        loader.start(bytesByGranule, bytesEach);
    }

    public void addTo(CacheLineLoader loader, long position) {
        Segment segment = segmentAt(position);
        loader.add(granule(position), segment.offsetOf(position), segment.end());
    }

    public Segment oldest() {
        return segments.getFirst();
    }

    public Segment tail() {
        return tail;
    }

    public long head() {
        return head;
    }

    public long end() {
        return tail.endPosition();
    }

    public List<Segment> segments() {
        return List.copyOf(segments);
    }

    public int segmentCount() {
        return segments.size();
    }

    /** Live and dead, without headers and seals. */
    public long recordBytes() {
        return sealedRecordBytes + tail.recordBytes();
    }

    /** The present tail's end must be final. */
    public void add(Segment segment) {
        sealedRecordBytes += tail.recordBytes();
        tail.setNext(segment);
        tail = segment;
        segments.add(segment);
        long granules = (segment.nextStart() - head) >>> Segment.GRANULE_SHIFT;
        if (granules > byGranule.length) {
            byGranule = new Segment[Integer.highestOneBit((int) granules) * 2];
            bytesByGranule = new ByteBuffer[byGranule.length];
            segments.forEach(this::enter);
        } else {
            enter(segment);
        }
    }

    /** Swaps in another mapping of the tail's file. */
    public void replaceTail(Segment remapped) {
        segments.removeLast();
        if (!segments.isEmpty()) {
            segments.getLast().setNext(remapped);
        }
        segments.add(remapped);
        tail = remapped;
        enter(remapped);
    }

    public Segment removeOldest() {
        Segment removed = segments.removeFirst();
        fill(removed, null);
        sealedRecordBytes -= removed.recordBytes();
        head = oldest().start();
        return removed;
    }

    private void enter(Segment segment) {
        fill(segment, segment);
    }

    private void fill(Segment range, @Nullable Segment value) {
        for (long position = range.start(); position < range.nextStart(); position += Segment.GRANULE_BYTES) {
            byGranule[granule(position)] = value;
            bytesByGranule[granule(position)] = value == null ? null : value.bytes();
        }
    }

    private int granule(long position) {
        return (int) (position >>> Segment.GRANULE_SHIFT) & (byGranule.length - 1);
    }
}
