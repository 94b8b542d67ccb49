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
 * [magic:8][format:4][sequence:8][storeId:8][hashSeed:16][head:8][forced:8][lastVersion:8][timeMillis:8][crc:4]
 * </pre>
 *
 * @param sequence tells the newer of the file's two slots
 * @param head the position of the oldest segment
 * @param forced everything before this position is durable
 */
public record Manifest(
        long sequence, long storeId, KeyHash hash, long head, long forced, long lastVersion, long timeMillis) {
    public static final int FORMAT = 1;
    static final long MAGIC = 0x4D_56_4B_45_50_41_54L; // "TAPEKVM\0"
    public static final int FORMAT_OFFSET = Long.BYTES;
    public static final int BYTES = 80;

    private static final int CRC_OFFSET = BYTES - Integer.BYTES;

    public static Manifest ofNewStore(@Nullable Long hashSeed) {
        SecureRandom random = new SecureRandom();
        Random seeds = hashSeed == null ? random : new Random(hashSeed);
        return new Manifest(0, random.nextLong(), new KeyHash(seeds.nextLong(), seeds.nextLong()), 0, 0, 0, 0);
    }

    public Manifest at(long newHead, long newForced, long newLastVersion, long newTimeMillis) {
        return new Manifest(sequence + 1, storeId, hash, newHead, newForced, newLastVersion, newTimeMillis);
    }

    public Manifest again() {
        return at(head, forced, lastVersion, timeMillis);
    }

    ByteBuffer encode() {
        ByteBuffer slot = Bytes.buffer(BYTES).putLong(MAGIC).putInt(FORMAT);
        slot.putLong(sequence).putLong(storeId).putLong(hash.seedLow()).putLong(hash.seedHigh());
        slot.putLong(head).putLong(forced).putLong(lastVersion).putLong(timeMillis);
        return slot.putInt(Bytes.crc(slot, CRC_OFFSET)).flip();
    }

    /** Null unless the slot is whole and of this format. */
    public static @Nullable Manifest decode(ByteBuffer slot) {
        if (slot.getInt(CRC_OFFSET) != Bytes.crc(slot, CRC_OFFSET)
                || slot.rewind().getLong() != MAGIC
                || slot.getInt() != FORMAT) {
            return null;
        }
        Manifest manifest = new Manifest(
                slot.getLong(),
                slot.getLong(),
                new KeyHash(slot.getLong(), slot.getLong()),
                slot.getLong(),
                slot.getLong(),
                slot.getLong(),
                slot.getLong());
        boolean sane = manifest.head >= 0
                && manifest.head % Segment.GRANULE_BYTES == 0
                && manifest.forced >= manifest.head
                && manifest.lastVersion >= 0
                && manifest.forced % RecordLayout.ALIGNMENT == 0;
        return sane ? manifest : null;
    }
}
