package dev.tapekv.internal.store.repair;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.IndexCheckpoint;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** What is left of a store's files: its manifest, if a slot is whole, and each segment that can be mapped. */
final class DamagedFolder implements AutoCloseable {
    private static final int CAPACITY_OFFSET = 12;
    private static final int STORE_ID_OFFSET = 16;
    private static final int START_OFFSET = 24;

    /** In log order, without overlaps, perhaps with gaps. */
    final List<Segment> segments = new ArrayList<>();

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

    long head() {
        return manifest != null
                ? manifest.head()
                : segments.isEmpty() ? 0 : segments.get(0).start();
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
            for (int offset = 0; offset < ManifestFile.BYTES; offset += ManifestFile.SLOT_STRIDE) {
                if (Manifest.decode(readPadded(file, offset, Manifest.BYTES)) == null) {
                    String comfort = newest == null ? "" : "; the other one is, and takes its place";
                    listener.damage(ManifestFile.NAME, offset, "this slot is not whole" + comfort);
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
    private record Header(long start, long fileBytes, ByteBuffer bytes) {
        long storeId() {
            return bytes.getLong(STORE_ID_OFFSET);
        }

        int capacity() {
            return bytes.getInt(CAPACITY_OFFSET);
        }

        boolean isWhole() {
            return hasSaneCapacity()
                    && bytes.equals(Segment.header(storeId(), bytes.getLong(START_OFFSET), capacity()));
        }

        boolean hasSaneCapacity() {
            return capacity() >= Segment.HEADER_BYTES + RecordLayout.EMPTY_RECORD_BYTES
                    && capacity() <= Segment.MAX_CAPACITY;
        }
    }

    private Header readHeader(String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            return new Header(Segment.startOf(name), file.size(), readPadded(file, 0, Segment.HEADER_BYTES));
        }
    }

    private void mapSegments() throws IOException {
        List<Header> headers = new ArrayList<>();
        for (String name : names) {
            // What lies before the head has been compacted, and only waits to be deleted.
            if (Segment.isSegmentName(name) && Segment.startOf(name) >= head()) {
                headers.add(readHeader(name));
            }
        }
        long storeId = manifest != null ? manifest.storeId() : commonestStoreId(headers);
        for (int i = 0; i < headers.size(); i++) {
            Header header = headers.get(i);
            String name = Segment.name(header.start);
            String refusal = refusalOf(header, storeId);
            if (header.start >= forced().atMost && (refusal != null || !header.isWhole())) {
                return; // It was never forced, so a power cut may have left it in any state.
            }
            if (refusal != null) {
                listener.damage(name, 0, refusal);
            } else if (header.isWhole()) {
                segments.add(map(name, header, header.capacity()));
            } else {
                listener.damage(name, 0, "the segment's header is not whole; its records are read all the same");
                long room = i + 1 < headers.size() ? headers.get(i + 1).start - header.start : Segment.MAX_CAPACITY;
                segments.add(map(name, header, guessCapacity(header, room)));
            }
        }
    }

    private static long commonestStoreId(List<Header> headers) {
        return headers.stream()
                .filter(Header::isWhole)
                .collect(groupingBy(Header::storeId, counting()))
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
        if (header.isWhole() && header.storeId() != storeId) {
            return "the segment belongs to another store";
        }
        if (header.isWhole() && header.bytes.getLong(START_OFFSET) != header.start) {
            return "the file's true name is " + Segment.name(header.bytes.getLong(START_OFFSET));
        }
        boolean fits = segments.isEmpty()
                || (header.start >= segments.get(segments.size() - 1).nextStart()
                        && header.start - head() < Log.MAX_SPAN_BYTES - Segment.MAX_CAPACITY);
        boolean startsWell =
                header.start % Segment.GRANULE_BYTES == 0 && header.start < Long.MAX_VALUE - Log.MAX_SPAN_BYTES;
        return fits && startsWell ? null : "no segment of this log can start at the position that the name gives";
    }

    /** The header's own figure if that leads to the next file, and otherwise the file's size. */
    private static int guessCapacity(Header header, long roomBytes) {
        boolean leadsOn = header.hasSaneCapacity()
                && header.capacity() >= header.fileBytes
                && Bytes.roundUp(header.capacity(), Segment.GRANULE_BYTES) == roomBytes;
        return leadsOn ? header.capacity() : (int) Math.min(header.fileBytes, Segment.MAX_CAPACITY);
    }

    private Segment map(String name, Header header, int capacity) throws IOException {
        try (DiskFile file = disk.open(name)) {
            int size = (int) Math.min(header.fileBytes, capacity);
            return new Segment(header.start, capacity, file.map(size), size);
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
        return map(name, readHeader(name), Segment.MAX_CAPACITY);
    }

    private void checkSavedIndex() throws IOException {
        if (has(IndexCheckpoint.NAME) && !endsWithItsChecksum(IndexCheckpoint.NAME)) {
            listener.damage(IndexCheckpoint.NAME, 0, "the saved index fails its checksum; the next start rebuilds it");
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
        boolean unbroken = !segments.isEmpty() && segments.get(0).start() == head();
        for (int i = 1; i < segments.size(); i++) {
            unbroken &= segments.get(i).start() == segments.get(i - 1).nextStart();
        }
        LiveRecords saved = manifest != null && unbroken ? IndexCheckpoint.load(disk, manifest, segments) : null;
        segments.forEach(segment -> segment.setEnd(segment.allocatedBytes())); // Only the log says where records end.
        return saved;
    }

    @Override
    public void close() {
        segments.forEach(Segment::release);
    }
}
