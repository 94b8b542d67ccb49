package dev.tapekv.internal.store.log;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.KeyHash;
import dev.tapekv.internal.store.format.RecordLayout;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * What a store knows about its log. Little-endian:
 *
 * <pre>
 * [magic:8][format:4][sequence:8][storeId:8][hashSeed:16][tableBytes:8][forced:8][lastVersion:8][timeMillis:8][table][crc:4]
 * </pre>
 *
 * Format 1 has no table, and the start of its oldest segment in place of the table's length.
 *
 * @param format the one that it was read in; those that follow it have the present one
 * @param sequence tells the newer of the file's two slots
 * @param forced everything that is listed and was written before this position is durable
 */
public record Manifest(
        int format,
        long sequence,
        long storeId,
        KeyHash hash,
        SegmentTable table,
        long forced,
        long lastVersion,
        long timeMillis) {
    public static final int FORMAT = 2;
    static final long MAGIC = 0x4D_56_4B_45_50_41_54L; // "TAPEKVM\0"
    public static final int FORMAT_OFFSET = Long.BYTES;
    /** Without the table. */
    static final int FIXED_BYTES = 80;

    private static final int TABLE_BYTES_OFFSET = 44;
    private static final int MAX_TABLE_BYTES = 1 << 30;

    public static Manifest ofNewStore(@Nullable Long hashSeed) {
        SecureRandom random = new SecureRandom();
        Random seeds = hashSeed == null ? random : new Random(hashSeed);
        KeyHash hash = new KeyHash(seeds.nextLong(), seeds.nextLong());
        return new Manifest(FORMAT, 0, random.nextLong(), hash, SegmentTable.chainFrom(0, 0), 0, 0, 0);
    }

    public Manifest at(SegmentTable newTable, long newForced, long newLastVersion, long newTimeMillis) {
        return new Manifest(FORMAT, sequence + 1, storeId, hash, newTable, newForced, newLastVersion, newTimeMillis);
    }

    public Manifest again() {
        return at(table, forced, lastVersion, timeMillis);
    }

    /** Of its slot. */
    public int bytes() {
        return FIXED_BYTES + (format == 1 ? 0 : table.bytes());
    }

    ByteBuffer encode() {
        ByteBuffer slot = Bytes.buffer(bytes()).putLong(MAGIC).putInt(format);
        slot.putLong(sequence).putLong(storeId).putLong(hash.seedLow()).putLong(hash.seedHigh());
        slot.putLong(format == 1 ? table.last().start() : table.bytes());
        slot.putLong(forced).putLong(lastVersion).putLong(timeMillis);
        if (format > 1) {
            table.encode(slot);
        }
        return slot.putInt(Bytes.crc(slot, slot.position())).flip();
    }

    /** How long a slot says that it is, by its first {@link #FIXED_BYTES}. */
    static int bytesOf(ByteBuffer slot) {
        long tableBytes = slot.getInt(FORMAT_OFFSET) == FORMAT ? slot.getLong(TABLE_BYTES_OFFSET) : 0;
        return FIXED_BYTES + (int) Math.max(0, Math.min(tableBytes, MAX_TABLE_BYTES));
    }

    /** Null unless the slot is whole and of a known format. */
    static @Nullable Manifest decode(ByteBuffer slot) {
        int crcOffset = bytesOf(slot) - Integer.BYTES;
        int format = slot.getInt(FORMAT_OFFSET);
        if (crcOffset + Integer.BYTES > slot.capacity()
                || slot.clear().getInt(crcOffset) != Bytes.crc(slot, crcOffset)
                || slot.getLong(0) != MAGIC
                || format < 1
                || format > FORMAT) {
            return null;
        }
        long sequence = slot.position(FORMAT_OFFSET + Integer.BYTES).getLong();
        long storeId = slot.getLong();
        KeyHash hash = new KeyHash(slot.getLong(), slot.getLong());
        long head = slot.getLong();
        long forced = slot.getLong();
        long lastVersion = slot.getLong();
        long timeMillis = slot.getLong();
        // Format 1's compaction put its copies among the new writes, so that log is no history.
        SegmentTable table =
                format == 1 ? SegmentTable.chainFrom(head, lastVersion) : SegmentTable.decode(slot.limit(crcOffset));
        if (table == null
                || !table.isSane()
                || forced < table.last().start()
                || Segment.isSurvivorAt(forced)
                || forced % RecordLayout.ALIGNMENT != 0
                || lastVersion < 0) {
            return null;
        }
        return new Manifest(format, sequence, storeId, hash, table, forced, lastVersion, timeMillis);
    }
}
