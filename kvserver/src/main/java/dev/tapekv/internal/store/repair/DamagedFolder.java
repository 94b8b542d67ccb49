package dev.tapekv.internal.store.repair;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.checkpoint.Checkpoint;
import dev.tapekv.internal.store.checkpoint.DamagedCheckpointException;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.index.Format1Index;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentHeader;
import dev.tapekv.internal.store.log.SegmentTable;
import dev.tapekv.internal.store.log.SegmentTable.Row;
import dev.tapekv.internal.store.space.CheckpointFiles;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** What is left of a store's files: its manifest, if a slot is whole, and each segment that can be mapped. */
final class DamagedFolder implements AutoCloseable {
    private static final long NOT_KNOWN = -1;

    /** In the order of replay, without overlaps. */
    final List<Segment> segments = new ArrayList<>();

    /** The starts of the segments that cannot be had, by the index of the next one that can. */
    final Map<Integer, List<Long>> missing = new HashMap<>();

    final @Nullable Manifest manifest;

    private final Disk disk;
    private final DamageListener listener;
    private final List<String> names;
    private int wholeSlots;

    private DamagedFolder(Disk disk, DamageListener listener) throws IOException {
        this.disk = disk;
        this.listener = listener;
        this.names = disk.list();
        this.manifest = readManifest();
    }

    static DamagedFolder open(Disk disk, DamageListener listener) throws IOException {
        DamagedFolder files = new DamagedFolder(disk, listener);
        try {
            files.mapSegments();
            files.checkSavedIndex();
            if (files.manifest == null) {
                listener.note("without the manifest, a loss at the log's very start or end cannot be noticed");
            }
            return files;
        } catch (IOException | RuntimeException e) {
            files.close();
            throw e;
        }
    }

    /** A log of the segments; the caller must not release them. */
    Log newLog() {
        List<Segment> some =
                segments.isEmpty() ? List.of(new Segment(Row.written(0), 0, disk.allocate(0), 0)) : segments;
        return new Log(some, SegmentTable.chainFrom(0, 0));
    }

    /** How far the log was forced. It is exact only if both slots are whole, since a damaged one may be the newer. */
    record Forced(long atLeast, long atMost) {}

    Forced forced() {
        long known = manifest != null ? manifest.forced() : 0;
        return new Forced(known, wholeSlots == 2 ? known : Long.MAX_VALUE);
    }

    boolean has(String name) {
        return names.contains(name);
    }

    private @Nullable Manifest readManifest() throws IOException {
        if (!has(ManifestFile.NAME)) {
            if (has(StoreCopy.MARKER)) {
                listener.damage(StoreCopy.MARKER, 0, "this is a backup or repair that did not finish");
            } else if (names.stream().anyMatch(Segment::isSegmentName)) {
                listener.damage(ManifestFile.NAME, 0, "the file is missing");
            } else {
                throw new TapeKvException(disk.describe("") + " is not a TapeKV store");
            }
            return null;
        }
        Manifest newest;
        try {
            newest = ManifestFile.read(disk);
        } catch (DamagedDataException neitherSlotIsWhole) {
            newest = null;
        }
        try (DiskFile file = disk.open(ManifestFile.NAME)) {
            for (int slot = 0; slot < 2; slot++) {
                if (!ManifestFile.isWhole(file, slot)) {
                    String comfort = newest == null ? "" : "; the other one is, and takes its place";
                    listener.damage(
                            ManifestFile.NAME,
                            (long) slot * ManifestFile.SLOT_STRIDE,
                            "this slot is not whole" + comfort);
                } else {
                    wholeSlots++;
                }
            }
        }
        return newest;
    }

    /** With zeros for what lies past the file's end. */
    private static ByteBuffer readPadded(DiskFile file, long offset, int bytes) throws IOException {
        ByteBuffer buffer = Bytes.buffer(bytes);
        file.read(offset, buffer.limit((int) Math.max(0, Math.min(bytes, file.size() - offset))));
        return buffer.clear();
    }

    /** A segment file, as its first bytes describe it. */
    private record Header(long start, long fileBytes, SegmentHeader fields, boolean isWhole) {}

    private Header readHeader(String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            ByteBuffer bytes = readPadded(file, 0, Segment.HEADER_BYTES);
            return new Header(
                    Segment.startOf(name), file.size(), SegmentHeader.decode(bytes), SegmentHeader.isWhole(bytes));
        }
    }

    private void mapSegments() throws IOException {
        NavigableMap<Long, Header> headers = new TreeMap<>();
        for (String name : names) {
            if (Segment.isSegmentName(name)) {
                headers.put(Segment.startOf(name), readHeader(name));
            }
        }
        long storeId = manifest != null ? manifest.storeId() : commonestStoreId(headers.values());
        List<Row> rows = manifest != null ? manifest.table().rows() : List.of();
        // A file that comes before the last row and is not listed has been cleaned, and only waits to be deleted.
        for (Row row : rows) {
            if (row.place() < forced().atMost || isSound(headers.get(row.start()), storeId)) {
                add(row, headers, storeId);
            }
        }
        long listedUpTo = manifest != null ? manifest.table().last().start() : -1;
        mapUnlisted(headers, storeId, listedUpTo);
    }

    /** Written segments follow each other by their headers. Without a manifest, the survivors' headers place them. */
    private void mapUnlisted(NavigableMap<Long, Header> headers, long storeId, long listedUpTo) throws IOException {
        List<Row> rows = new ArrayList<>();
        for (Header header : headers.tailMap(listedUpTo, false).values()) {
            if (!Segment.isSurvivorAt(header.start)) {
                if (!isFailedAttempt(header, headers)) {
                    rows.add(Row.written(header.start));
                }
            } else if (manifest == null) {
                rows.add(new Row(header.start, header.fields.place(), 0, 0, null));
            }
        }
        rows.sort(comparingLong(Row::place).thenComparingLong(Row::start));
        for (Row row : rows) {
            Header header = requireNonNull(headers.get(row.start()));
            long expected = nextWrittenStart();
            boolean follows = expected == NOT_KNOWN
                    || Segment.isSurvivorAt(header.start)
                    || !isSound(header, storeId)
                    || header.fields.follows() == expected;
            if (follows && row.place() >= forced().atMost && !isSound(header, storeId)) {
                return; // It was never forced, so a power cut may have left it in any state.
            }
            if (!follows) {
                if (expected >= forced().atMost) {
                    return;
                }
                noteMissing(expected);
            }
            add(row, headers, storeId);
        }
        if (nextWrittenStart() != NOT_KNOWN && nextWrittenStart() < forced().atLeast) {
            noteMissing(nextWrittenStart());
        }
    }

    private static boolean isFailedAttempt(Header header, NavigableMap<Long, Header> headers) {
        Map.Entry<Long, Header> next = headers.higherEntry(header.start);
        return header.isWhole
                && next != null
                && next.getValue().isWhole
                && !Segment.isSurvivorAt(next.getKey())
                && next.getValue().fields.follows() <= header.start;
    }

    /** Where the written segment that was added last ends, unless it or a later one is missing. */
    private long nextWrittenStart() {
        for (int i = segments.size() - 1; i >= 0 && !missing.containsKey(i + 1); i--) {
            if (!segments.get(i).isSurvivor()) {
                return segments.get(i).nextStart();
            }
        }
        return NOT_KNOWN;
    }

    private boolean isSound(@Nullable Header header, long storeId) {
        return header != null && header.isWhole && refusalOf(header, storeId) == null;
    }

    private void add(Row row, NavigableMap<Long, Header> headers, long storeId) throws IOException {
        Header header = headers.get(row.start());
        String name = Segment.name(row.start());
        String refusal = header == null ? null : refusalOf(header, storeId);
        if (header == null || refusal != null) {
            if (refusal != null) {
                listener.damage(name, 0, refusal);
            }
            noteMissing(row.start());
        } else if (header.isWhole) {
            segments.add(map(name, row, header.fields.capacity()));
        } else {
            listener.damage(name, 0, "the segment's header is not whole; its records are read all the same");
            Long next = headers.higherKey(row.start());
            segments.add(
                    map(name, row, guessCapacity(header, next == null ? Segment.MAX_CAPACITY : next - row.start())));
        }
    }

    private void noteMissing(long start) {
        missing.computeIfAbsent(segments.size(), index -> new ArrayList<>()).add(start);
    }

    private static long commonestStoreId(Collection<Header> headers) {
        return headers.stream()
                .filter(Header::isWhole)
                .collect(groupingBy(header -> header.fields.storeId(), counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0L);
    }

    /** Why the file cannot be taken as a part of this log; null if it can. */
    private @Nullable String refusalOf(Header header, long storeId) {
        if (header.fileBytes < Segment.HEADER_BYTES) {
            return "the file is too short for a segment";
        }
        if (header.isWhole && header.fields.storeId() != storeId) {
            return "the segment belongs to another store";
        }
        if (header.isWhole && header.fields.start() != header.start) {
            return "the file's true name is " + Segment.name(header.fields.start());
        }
        int capacity = header.isWhole ? header.fields.capacity() : guessCapacity(header, 0);
        boolean fits = Segment.canStartAt(header.start)
                && segments.stream().noneMatch(segment -> segment.sharesAddresses(header.start, capacity));
        return fits ? null : "no segment of this log can start at the position that the name gives";
    }

    /** The header's own figure if that leads to the next file, and otherwise the file's size. */
    private static int guessCapacity(Header header, long roomBytes) {
        int capacity = header.fields.capacity();
        boolean leadsOn = header.fields.hasSaneCapacity()
                && capacity >= header.fileBytes
                && Bytes.roundUp(capacity, Segment.GRANULE_BYTES) == roomBytes;
        return leadsOn ? capacity : (int) Math.min(header.fileBytes, Segment.MAX_CAPACITY);
    }

    private Segment map(String name, Row row, int capacity) throws IOException {
        try (DiskFile file = disk.open(name)) {
            return Segment.forReading(file, row, capacity);
        }
    }

    /** The files that compaction kept because it met damage in them. */
    List<String> setAsideNames() {
        String suffix = SegmentReclaimer.DAMAGED_SUFFIX;
        return names.stream()
                .filter(name -> name.endsWith(suffix)
                        && Segment.isSegmentName(name.substring(0, name.length() - suffix.length())))
                .toList();
    }

    /** The caller must release it. */
    Segment mapSetAside(String name) throws IOException {
        return map(name, Row.written(Segment.startOf(name)), Segment.MAX_CAPACITY);
    }

    private void checkSavedIndex() throws IOException {
        if (has(Format1Index.NAME) && !endsWithItsChecksum(Format1Index.NAME)) {
            listener.damage(Format1Index.NAME, 0, "the saved index fails its checksum; the next start rebuilds it");
        }
        try {
            if (has(CheckpointFiles.NAME)) {
                Checkpoint.verify(disk);
            }
        } catch (DamagedCheckpointException e) {
            listener.damage(
                    CheckpointFiles.NAME,
                    e.offset(),
                    "the checkpoint fails its checksum; the next start does without it");
        }
    }

    private boolean endsWithItsChecksum(String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            long end = file.size() - Integer.BYTES;
            CRC32C crc = new CRC32C();
            ByteBuffer piece = Bytes.buffer(64 << 10);
            for (long offset = 0; offset < end; offset += piece.capacity()) {
                file.read(offset, piece.clear().limit((int) Math.min(piece.capacity(), end - offset)));
                crc.update(piece.flip());
            }
            return end > 0 && readPadded(file, end, Integer.BYTES).getInt() == (int) crc.getValue();
        }
    }

    /** Which records were live when the store was closed; null unless a whole index names this very log. */
    @Nullable
    LiveRecords loadIndexCheckpoint() {
        boolean unbroken = !segments.isEmpty() && missing.isEmpty();
        LiveRecords saved = manifest != null && unbroken ? loadIndexes(manifest) : null;
        segments.forEach(segment -> segment.setEnd(segment.allocatedBytes())); // Only the log says where records end.
        return saved;
    }

    private @Nullable LiveRecords loadIndexes(Manifest whole) {
        if (savedIndexName().equals(Format1Index.NAME)) {
            return Format1Index.load(disk, whole, newLog());
        }
        try (Checkpoint checkpoint = Checkpoint.read(disk)) {
            LiveRecords saved = new LiveRecords(disk, newLog(), whole.hash());
            if (checkpoint.isCurrent(whole, saved) && checkpoint.install(whole, saved)) {
                return saved;
            }
            saved.close();
            return null;
        } catch (IOException toldOfAlready) {
            return null;
        }
    }

    String savedIndexName() {
        return has(CheckpointFiles.NAME) ? CheckpointFiles.NAME : Format1Index.NAME;
    }

    @Override
    public void close() {
        segments.forEach(Segment::release);
    }
}
