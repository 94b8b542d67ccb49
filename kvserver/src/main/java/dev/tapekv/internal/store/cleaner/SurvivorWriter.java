package dev.tapekv.internal.store.cleaner;

import static dev.tapekv.internal.store.log.RecordWriter.EMPTY;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.Zeros;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.RecordWriter;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentHeader;
import dev.tapekv.internal.store.log.SegmentTable.Row;
import java.io.IOException;

/**
 * Fills one survivor, without the store's lock. The whole file is zeroed first, so nothing can fail once the index points
 * into it. Each append returns the record's position, or {@link #NO_ROOM}.
 */
final class SurvivorWriter {
    static final long NO_ROOM = -1;

    private static final int RECENT_TOMBSTONES = 1 << 12;
    private static final int MAX_RECENT_KEY_BYTES = 256;

    /** What the log and its readers see. */
    final Segment survivor;
    /** A second mapping, which is dropped before the file is forced. */
    private final Segment draft;

    private final RecordWriter record = new RecordWriter();
    /** By hash. A key that comes and goes, such as a lock, leaves many tombstones and needs one. */
    private final Slice[] recentTombstones = new Slice[RECENT_TOMBSTONES];

    private SurvivorWriter(Segment survivor, Segment draft) {
        this.survivor = survivor;
        this.draft = draft;
        survivor.setEnd(Segment.HEADER_BYTES);
        draft.setEnd(Segment.HEADER_BYTES);
    }

    static SurvivorWriter create(Disk disk, long storeId, Row row, int capacity) throws IOException {
        try (DiskFile file = disk.create(Segment.name(row.start()))) {
            file.writeZeros(0, capacity, Zeros.MAX_BYTES);
            file.write(
                    0,
                    SegmentHeader.survivor(storeId, row.start(), capacity, row.place())
                            .encode());
            Segment survivor = Segment.forReading(file, row, capacity);
            try {
                return new SurvivorWriter(survivor, Segment.forReading(file, row, capacity));
            } catch (IOException e) {
                survivor.release();
                throw e;
            }
        }
    }

    /** Of a record that has just been loaded. */
    long copy(Entry entry) {
        return draft.hasRoomFor(entry.recordBytes()) ? record.copy(draft, entry) : NO_ROOM;
    }

    /** For a delete, or a put that has expired. */
    long tombstone(Entry entry, long hash) {
        int recent = (int) hash & (RECENT_TOMBSTONES - 1);
        if (recentTombstones[recent] != null && recentTombstones[recent].sameKey(entry.key())) {
            return draft.endPosition();
        }
        int cause = entry.kind() == RecordLayout.DELETE ? entry.detail() : DeleteCause.EXPIRED.code();
        record.start(RecordLayout.DELETE, cause, PartKey.NO_PARTS, 0, entry.version(), 0, EMPTY, entry.key(), 0);
        if (!hasRoom()) {
            return NO_ROOM;
        }
        if (entry.key().length() <= MAX_RECENT_KEY_BYTES) {
            recentTombstones[recent] = entry.key().copy();
        }
        return record.append(draft, EMPTY);
    }

    /** For a key whose record is damaged. It must go on giving an error, rather than seem never to have been written. */
    long lost(long hash) {
        byte[] value = new byte[Long.BYTES];
        Bytes.putLong(value, 0, hash);
        record.start(RecordLayout.LOST, 0, 0, 0, EMPTY, EMPTY, value.length);
        return hasRoom() ? record.append(draft, Slice.of(value)) : NO_ROOM;
    }

    private boolean hasRoom() {
        return draft.hasRoomFor(record.recordBytes());
    }

    /** Of the record that was appended at this position. */
    long shapeAt(long position) {
        return draft.bytes().getLong(draft.offsetOf(position));
    }

    /** Under the store's write lock. */
    void publish(Log log) {
        log.extendSurvivor(survivor, draft);
    }

    /** All must have been published. */
    void seal() {
        record.seal(draft);
        draft.release();
    }
}
