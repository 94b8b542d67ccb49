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
 * The index that a clean close left in format 1. It spares the upgrade a replay, and tells a repair what was live. It is
 * believed only if it is whole and names the manifest's exact segments and position. Little-endian:
 *
 * <pre>
 * [magic:8][format:4][storeId:8][first segment:8][position:8][liveBytes:8][expiringKeys:8][replicaPosition:8][segments:4]
 * each segment:             [end:4][earliestExpiry:8]
 * each page, in tag order:  [depth:4][fill:4][bitmap of taken slots:1024][those slots:8 each]
 * [crc:4]
 * </pre>
 */
public final class Format1Index {
    public static final String NAME = "index";

    private static final long MAGIC = 0x49_56_4B_45_50_41_54L; // "TAPEKVI\0"
    private static final int HEADER_BYTES = 64;
    private static final int SEGMENT_BYTES = 12;
    private static final int PAGE_HEADER_BYTES = 8 + SLOTS / 8;

    private final DiskFile file;
    private final CRC32C crc = new CRC32C();
    private ByteBuffer block = Bytes.buffer(PAGE_HEADER_BYTES + IndexPages.PAGE_BYTES);
    private long offset;

    private Format1Index(DiskFile file) {
        this.file = file;
    }

    /** The live records at the manifest's forced position; null, with the segments untouched, if it must be rebuilt. */
    public static @Nullable LiveRecords load(Disk disk, Manifest manifest, Log log) {
        try (DiskFile file = disk.open(NAME)) {
            return new Format1Index(file).read(disk, manifest, log);
        } catch (IOException missingOrCutShort) {
            return null;
        }
    }

    private @Nullable LiveRecords read(Disk disk, Manifest manifest, Log log) throws IOException {
        List<Segment> segments = log.segments();
        ByteBuffer header = next(HEADER_BYTES);
        if (header.getLong() != MAGIC
                || header.getInt() != 1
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
        int tableBytes = count * SEGMENT_BYTES;
        ByteBuffer table = Bytes.buffer(tableBytes).put(next(tableBytes)).flip();
        List<Segment> covered = segments.subList(0, count);
        if (!fits(table, covered, manifest.forced())) {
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
            segment.restoreEnd(table.getInt(), segment != covered.get(count - 1));
            segment.setEarliestExpiry(table.getLong());
            segment.usage().noteUnread(segment.recordBytes(), manifest.lastVersion());
        }
        countUsage(records, replicaPosition);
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
    private static boolean fits(ByteBuffer table, List<Segment> segments, long forced) {
        long endPosition = 0;
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            if (segment.isSurvivor()) {
                return false;
            }
            int end = table.getInt(i * SEGMENT_BYTES);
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

    private ByteBuffer next(int bytes) throws IOException {
        block = block.capacity() < bytes ? Bytes.buffer(bytes) : block;
        file.read(offset, block.clear().limit(bytes));
        crc.update(block.slice(0, bytes));
        offset += bytes;
        return block.flip();
    }
}
