package dev.tapekv.internal.store.log;

import dev.tapekv.internal.disk.CacheLineLoader;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.log.AddressTable.Span;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The segments in use, in the order of replay, and the way from a position to its segment. Guarded by the store's lock. */
public final class Log {
    /** The index keeps only the low bits of a position, so the segments together span at most this. */
    public static final long ADDRESSED_BYTES = 1L << 40;

    /** In place of a start, once the addresses have run out. */
    public static final long NO_START = -1;

    private final List<Segment> segments;
    private final AddressTable addresses;
    /** Retired, but a manifest may still list them, so their addresses are not free yet. */
    private final List<Segment> leaving = new ArrayList<>();

    private Segment tail;
    /** For a survivor whose file is being made. */
    private Span reserved = new Span(0, 0);
    /** Of all but the tail. */
    private long earlierRecordBytes;

    private long spannedBytes;
    private long historyVersion;
    private long nextSurvivorStart;
    private long cleanings;

    /** @param inOrder at least one */
    public Log(List<Segment> inOrder, SegmentTable table) {
        segments = new ArrayList<>(inOrder);
        addresses = new AddressTable(segments);
        tail = segments.get(segments.size() - 1);
        historyVersion = table.historyVersion();
        nextSurvivorStart = table.nextSurvivorStart();
    }

    /** Once a replay has found where each segment ends: {@code last} takes the place of its file, and all after it go. */
    public void endWith(Segment last) {
        while (!segments.isEmpty() && Segment.REPLAY_ORDER.compare(segments.get(segments.size() - 1), last) >= 0) {
            addresses.fill(segments.remove(segments.size() - 1), null);
        }
        earlierRecordBytes = segments.stream().mapToLong(Segment::recordBytes).sum();
        segments.add(last);
        addresses.fill(last, last);
        tail = last;
        spannedBytes = segments.stream().mapToLong(Segment::spannedBytes).sum();
        Segment before = null;
        for (Segment segment : segments) {
            if (!segment.isSurvivor()) {
                if (before != null && before.groupEnd() == null) {
                    before.setNext(segment);
                }
                before = segment;
            }
        }
    }

    public static long addressOf(long position) {
        return (position & (ADDRESSED_BYTES - 1)) >>> 3;
    }

    public long positionOf(long address) {
        return segmentOf(address).positionOf(address);
    }

    public Segment segmentOf(long address) {
        return addresses.segmentOf(address);
    }

    public Segment segmentAt(long position) {
        return addresses.segmentAt(position);
    }

    public void startLoading(CacheLineLoader loader, long bytesEach) {
        addresses.startLoading(loader, bytesEach);
    }

    public void addTo(CacheLineLoader loader, long position) {
        addresses.addTo(loader, position);
    }

    public Segment tail() {
        return tail;
    }

    public long end() {
        return tail.endPosition();
    }

    /** With the survivor that the cleaner may be filling. */
    public List<Segment> segments() {
        return List.copyOf(segments);
    }

    /** Those that a manifest lists: they hold everything, without a survivor that is still being filled. */
    public List<Segment> listed() {
        return segments.stream()
                .filter(segment -> segment.isSealed() || segment == tail)
                .toList();
    }

    public int segmentCount() {
        return segments.size();
    }

    /** This one and all that are replayed after it. */
    public List<Segment> from(Segment first) {
        return List.copyOf(segments.subList(indexOf(first), segments.size()));
    }

    /** The next in the order of replay, and after the tail the first. The given one may be retired. */
    public Segment after(Segment segment) {
        int found = Collections.binarySearch(segments, segment, Segment.REPLAY_ORDER);
        return segments.get((found >= 0 ? found + 1 : -found - 1) % segments.size());
    }

    /** The written segment whose seal leads to this written one, unless it is gone. */
    public @Nullable Segment predecessorOf(Segment written) {
        for (int i = indexOf(written) - 1; i >= 0; i--) {
            if (!segments.get(i).isSurvivor()) {
                return segments.get(i).groupEnd() == null ? segments.get(i) : null;
            }
        }
        return null;
    }

    private int indexOf(Segment segment) {
        return Collections.binarySearch(segments, segment, Segment.REPLAY_ORDER);
    }

    /** The unbroken run of written segments that ends with the tail, oldest first. */
    public List<Segment> history() {
        List<Segment> run = new ArrayList<>();
        for (Segment segment = tail; segment != null; segment = predecessorOf(segment)) {
            run.add(segment);
        }
        Collections.reverse(run);
        return run;
    }

    /** Every change with a greater version is in the {@link #history}, and every such record there is a change. */
    public long historyVersion() {
        return historyVersion;
    }

    public void forgetHistoryUpTo(long version) {
        historyVersion = Math.max(historyVersion, version);
    }

    /** Live and dead, without headers and seals. */
    public long recordBytes() {
        return earlierRecordBytes + tail.recordBytes();
    }

    /** How much of {@link #ADDRESSED_BYTES} is taken. */
    public long spannedBytes() {
        return spannedBytes;
    }

    /** How many passes the cleaner has finished since the store was opened. */
    public long cleanings() {
        return cleanings;
    }

    public SegmentTable table() {
        return new SegmentTable(
                historyVersion,
                nextSurvivorStart,
                listed().stream().map(Segment::row).toList());
    }

    /** Where a segment that is added before the lock is released can start, from {@code from} on; or {@link #NO_START}. */
    public long freeStart(long from, int capacity) {
        leaving.removeIf(Segment::isReleased);
        List<Span> others = Stream.concat(leaving.stream().map(Span::of), Stream.of(reserved))
                .toList();
        return addresses.freeStart(from, capacity, segments, others);
    }

    /** Returns a start that stays free until the next call, or {@link #NO_START}. */
    public long reserveSurvivor(int capacity) {
        long start = freeStart(nextSurvivorStart, capacity);
        if (start != NO_START) {
            nextSurvivorStart = start + Bytes.roundUp(capacity, Segment.GRANULE_BYTES);
            reserved = new Span(start, nextSurvivorStart);
        }
        return start;
    }

    public long nextSurvivorStart() {
        return nextSurvivorStart;
    }

    /** For a reader, whose table is not the one in which the owner found the segment's start free. */
    public void makeRoomFor(Segment segment) {
        leaving.clear();
        addresses.fit(Stream.concat(segments.stream(), Stream.of(segment)).toList());
    }

    /** Starts a new tail. The present one must be sealed. */
    public void add(Segment segment) {
        earlierRecordBytes += tail.recordBytes();
        tail.markSealed();
        tail.setNext(segment);
        tail = segment;
        enter(segment);
    }

    /** Takes in an empty survivor, so that the index can point into it as it is filled. */
    public void addSurvivor(Segment survivor) {
        reserved = new Span(0, 0);
        enter(survivor);
    }

    private void enter(Segment segment) {
        segments.add(-indexOf(segment) - 1, segment);
        addresses.fill(segment, segment);
        spannedBytes += segment.spannedBytes();
    }

    /** Shows readers what has been written to a survivor through {@code draft}, another mapping of its file. */
    public void extendSurvivor(Segment survivor, Segment draft) {
        earlierRecordBytes += draft.end() - survivor.end();
        survivor.setEnd(draft.end());
        survivor.noteExpiry(draft.earliestExpiry());
        survivor.usage().copyNotes(draft.usage());
    }

    /** Ends a pass of the cleaner. Call it before the pass's victims are {@linkplain #retire retired}. */
    public void countCleaning() {
        cleanings++;
    }

    /**
     * Takes out a segment that is not the tail, and into which nothing points.
     *
     * @param firstGroupEnd how the group ends that a written segment continues
     */
    public void retire(Segment segment, GroupEnd firstGroupEnd) {
        if (!segment.isSurvivor()) {
            Segment predecessor = predecessorOf(segment);
            for (Segment lost = segment; lost != null; lost = predecessorOf(lost)) {
                forgetHistoryUpTo(lost.usage().lastVersion());
            }
            if (predecessor != null) {
                predecessor.setGroupEnd(firstGroupEnd.before(segment.start()));
            }
        }
        segments.remove(indexOf(segment));
        addresses.fill(segment, null);
        earlierRecordBytes -= segment.recordBytes();
        spannedBytes -= segment.spannedBytes();
        segment.markRetired(cleanings);
        leaving.add(segment);
    }

    /**
     * Accounts for a clear, and returns how to take that back. The segments before its own are marked, so that the cleaner
     * need not keep the record.
     *
     * @param spaces a bit for each
     */
    public Runnable clear(int spaces, long position) {
        Segment own = segmentAt(position);
        List<Runnable> undo = new ArrayList<>();
        for (Segment segment : segments) {
            int[] live = segment.usage().copyLive();
            int cleared = segment.clearedSpaces();
            undo.add(() -> {
                segment.usage().setLive(live);
                segment.setClearedSpaces(cleared);
            });
            segment.usage().clear(spaces);
            if (segment.place() < own.start()) {
                segment.setClearedSpaces(cleared | spaces);
            }
        }
        return () -> undo.forEach(Runnable::run);
    }
}
