package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.IndexPages.SLOTS;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentUsage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The index as a clean close leaves it, to spare the next open a replay. It is believed only if it is whole and names
 * the manifest's exact segments and position. Little-endian:
 *
 * <pre>
 * [magic:8][format:4][storeId:8][first segment:8][position:8][liveBytes:8][expiringKeys:8][replicaPosition:8][segments:4]
 * each segment:             [start:8][its state], in format 1 [end:4][earliestExpiry:8]
 * each page, in tag order:  [depth:4][fill:4][bitmap of taken slots:1024][those slots:8 each]
 * [crc:4]
 * </pre>
 */
public final class IndexCheckpoint {
    public static final String NAME = "index";

    private static final long MAGIC = 0x49_56_4B_45_50_41_54L; // "TAPEKVI\0"
    private static final int HEADER_BYTES = 64;
    private static final int SEGMENT_BYTES = Long.BYTES + Segment.STATE_BYTES;
    private static final int FORMAT_1_SEGMENT_BYTES = 12;
    private static final int PAGE_HEADER_BYTES = 8 + SLOTS / 8;

    private final DiskFile file;
    private final CRC32C crc = new CRC32C();
    private ByteBuffer block = Bytes.buffer(PAGE_HEADER_BYTES + IndexPages.PAGE_BYTES);
    private long offset;

    private IndexCheckpoint(DiskFile file) {
        this.file = file;
    }

    public static long bytesFor(LiveRecords records) {
        return HEADER_BYTES
                + (long) records.log().segmentCount() * SEGMENT_BYTES
                + (long) records.index(0).pages.count() * PAGE_HEADER_BYTES
                + records.index(0).size() * Long.BYTES
                + Integer.BYTES;
    }

    /** Needs no force: if a power cut tears it, its checksum tells, and the log is replayed. */
    public static void save(Disk disk, Manifest manifest, LiveRecords records) throws IOException {
        try (DiskFile file = disk.create(NAME)) {
            new IndexCheckpoint(file).write(manifest, records);
        }
    }

    private void write(Manifest manifest, LiveRecords records) throws IOException {
        List<Segment> segments = records.log().segments();
        ByteBuffer header = empty(HEADER_BYTES + segments.size() * SEGMENT_BYTES)
                .putLong(MAGIC)
                .putInt(Manifest.FORMAT);
        header.putLong(manifest.storeId()).putLong(segments.get(0).start()).putLong(manifest.forced());
        header.putLong(records.liveBytes()).putLong(records.expiringKeys()).putLong(records.replicaPosition());
        header.putInt(segments.size());
        segments.forEach(segment -> segment.saveState(header.putLong(segment.start())));
        flush();
        HashIndex index = records.index(0);
        for (int tag = 0; tag < 1 << HashIndex.TAG_BITS; ) {
            int page = index.pageOfTag(tag);
            writePage(index, page);
            tag += 1 << (HashIndex.TAG_BITS - index.depthOf(page));
        }
        empty(Integer.BYTES).putInt((int) crc.getValue());
        flush();
    }

    private void writePage(HashIndex index, int page) throws IOException {
        empty(PAGE_HEADER_BYTES + IndexPages.PAGE_BYTES).position(PAGE_HEADER_BYTES);
        for (int word = 0; word < SLOTS / Long.SIZE; word++) {
            long taken = 0;
            for (int bit = 0; bit < Long.SIZE; bit++) {
                long value = index.pages.get(IndexPages.slot(page, word * Long.SIZE + bit));
                if (value != 0) {
                    taken |= 1L << bit;
                    block.putLong(value);
                }
            }
            block.putLong(8 + word * Long.BYTES, taken);
        }
        block.putInt(0, index.depthOf(page)).putInt(4, (block.position() - PAGE_HEADER_BYTES) / Long.BYTES);
        flush();
    }

    /** The live records at the manifest's forced position; null, with the segments untouched, if it must be rebuilt. */
    public static @Nullable LiveRecords load(Disk disk, Manifest manifest, Log log) {
        try (DiskFile file = disk.open(NAME)) {
            return new IndexCheckpoint(file).read(disk, manifest, log);
        } catch (IOException missingOrCutShort) {
            return null;
        }
    }

    private @Nullable LiveRecords read(Disk disk, Manifest manifest, Log log) throws IOException {
        List<Segment> segments = log.segments();
        ByteBuffer header = next(HEADER_BYTES);
        long magic = header.getLong();
        int format = header.getInt();
        if (magic != MAGIC
                || (format != 1 && format != Manifest.FORMAT)
                || header.getLong() != manifest.storeId()
                || header.getLong() != segments.get(0).start()
                || header.getLong() != manifest.forced()) {
            return null;
        }
        long replicaPosition =
                header.position(header.position() + 2 * Long.BYTES).getLong();
        int count = header.getInt();
        if (count < 1 || count > segments.size()) {
            return null;
        }
        int tableBytes = count * (format == 1 ? FORMAT_1_SEGMENT_BYTES : SEGMENT_BYTES);
        ByteBuffer table = Bytes.buffer(tableBytes).put(next(tableBytes)).flip();
        List<Segment> covered = segments.subList(0, count);
        if (!fits(table, format, covered, manifest.forced())) {
            return null;
        }
        LiveRecords records = new LiveRecords(disk, log, manifest.hash());
        boolean whole = false;
        try {
            whole = readPages(records.writableIndex(0))
                    && (int) crc.getValue() == next(Integer.BYTES).getInt();
        } finally {
            if (!whole) {
                records.close();
            }
        }
        if (!whole) {
            return null;
        }
        for (Segment segment : covered) {
            if (format == 1) {
                segment.restoreEnd(table.getInt(), segment != covered.get(count - 1));
                segment.setEarliestExpiry(table.getLong());
                segment.usage().noteUnread(segment.recordBytes(), manifest.lastVersion());
            } else {
                segment.restoreState(table.position(table.position() + Long.BYTES));
            }
        }
        if (format == 1) {
            countUsage(records, replicaPosition);
        }
        records.restoreTotals(replicaPosition);
        return records;
    }

    /** Format 1 did not save it. Nor did it mark what was cleared, but before a clear no segment has a live key. */
    private static void countUsage(LiveRecords records, long replicaPosition) {
        long cursor = 0;
        do {
            cursor = IndexScan.scan(records.index(0), cursor, 1 << 16, (hash, address) -> {
                records.countUsage(0, records.log().positionOf(address));
            });
        } while (cursor != 0);
        records.log().segments().stream()
                .takeWhile(segment -> segment.isSealed() && segment.usage().liveRecords() == 0)
                .forEach(segment -> segment.setClearedSpaces(-1));
        if (replicaPosition != LiveRecords.NOWHERE) {
            records.countUsage(SegmentUsage.REPLICA, replicaPosition);
        }
    }

    /** Whether these are the files that the index remembers, and as long. */
    private static boolean fits(ByteBuffer table, int format, List<Segment> segments, long forced) {
        long endPosition = 0;
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            if (format == 1 ? segment.isSurvivor() : table.getLong(i * SEGMENT_BYTES) != segment.start()) {
                return false;
            }
            int end = table.getInt(format == 1 ? i * FORMAT_1_SEGMENT_BYTES : i * SEGMENT_BYTES + Long.BYTES);
            if (end < Segment.HEADER_BYTES
                    || end > segments.get(i).allocatedBytes() - RecordLayout.EMPTY_RECORD_BYTES) {
                return false;
            }
            endPosition = segments.get(i).start() + end;
        }
        return endPosition == forced;
    }

    private boolean readPages(HashIndex index) throws IOException {
        long[] bitmap = new long[SLOTS / Long.SIZE];
        for (int tag = 0; tag < 1 << HashIndex.TAG_BITS; ) {
            ByteBuffer header = next(PAGE_HEADER_BYTES);
            int depth = header.getInt();
            int fill = header.getInt();
            header.asLongBuffer().get(bitmap);
            int taken = Arrays.stream(bitmap).mapToInt(Long::bitCount).sum();
            if (depth < 0 || depth > HashIndex.TAG_BITS || tag % (1 << (HashIndex.TAG_BITS - depth)) != 0) {
                return false;
            }
            if (fill != taken || fill == SLOTS) {
                return false;
            }
            int page = tag == 0 ? 0 : index.pages.add();
            index.assign(page, tag, depth, fill);
            ByteBuffer slots = next(fill * Long.BYTES);
            for (int word = 0; word < bitmap.length; word++) {
                for (long bits = bitmap[word]; bits != 0; bits &= bits - 1) {
                    int at = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
                    index.pages.set(IndexPages.slot(page, at), slots.getLong());
                }
            }
            tag += 1 << (HashIndex.TAG_BITS - depth);
        }
        return true;
    }

    private ByteBuffer empty(int bytes) {
        if (block.capacity() < bytes) {
            block = Bytes.buffer(bytes);
        }
        return block.clear().limit(bytes);
    }

    private void flush() throws IOException {
        file.write(offset, block.flip());
        passed(block.limit());
    }

    private ByteBuffer next(int bytes) throws IOException {
        file.read(offset, empty(bytes));
        passed(bytes);
        return block.flip();
    }

    private void passed(int bytes) {
        crc.update(block.slice(0, bytes));
        offset += bytes;
    }
}
