package dev.tapekv.internal.store.access;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Records as they travel from the store that made them to its replicas. Each is, little-endian:
 *
 * <pre>
 * [kind:1][space:1][detail:1][mediaTypeBytes:1][keyBytes:4][valueBytes:4][version:8][expiresAt:8, if the kind has EXPIRES]
 * [parts id:8, if the kind has PARTS][media type][key][value]
 * </pre>
 */
public final class Effects {
    private static final int FIXED_BYTES = 20;
    private static final int KIND_MASK = 0x0F;
    private static final int EXPIRES = 0x10;
    private static final int PARTS = 0x20;

    private Effects() {}

    /** At least what {@link #encode} takes for a record of this size. */
    static int maxBytesFor(int recordBytes) {
        return recordBytes + FIXED_BYTES - RecordLayout.HEADER_BYTES;
    }

    static void encode(Entry record, ByteBuffer out) {
        Slice mediaType = record.mediaType();
        Slice key = record.key();
        out.put((byte) (record.kind() | (record.expires() ? EXPIRES : 0) | (record.hasParts() ? PARTS : 0)))
                .put((byte) record.space())
                .put((byte) record.detail())
                .put((byte) mediaType.length())
                .putInt(key.length())
                .putInt(record.valueLength())
                .putLong(record.version());
        if (record.expires()) {
            out.putLong(record.expiresAtMillis());
        }
        if (record.hasParts()) {
            out.putLong(record.partsId());
        }
        out.put(mediaType.array(), mediaType.offset(), mediaType.length()).put(key.array(), key.offset(), key.length());
        record.copyValue(0, out.array(), out.arrayOffset() + out.position(), record.valueLength());
        out.position(out.position() + record.valueLength());
    }

    /** Writes the records that an {@link EffectRecorder} gave, with their own versions, in a replica's open group. */
    public static void apply(WriteAccess access, Slice effects) {
        ByteBuffer in = ByteBuffer.wrap(effects.array(), effects.offset(), effects.length())
                .order(ByteOrder.LITTLE_ENDIAN);
        Slice mediaType = new Slice();
        Slice key = new Slice();
        Slice value = new Slice();
        ExclusiveAccess store = (ExclusiveAccess) access;
        while (in.hasRemaining()) {
            int flaggedKind = in.get();
            key.inSpace(in.get());
            int detail = in.get();
            int mediaTypeBytes = Byte.toUnsignedInt(in.get());
            int keyBytes = in.getInt();
            int valueBytes = in.getInt();
            long version = in.getLong();
            long expiresAtMillis = (flaggedKind & EXPIRES) == 0 ? 0 : in.getLong();
            long partsId = (flaggedKind & PARTS) == 0 ? PartKey.NO_PARTS : in.getLong();
            take(in, mediaTypeBytes, mediaType);
            take(in, keyBytes, key);
            take(in, valueBytes, value);
            int kind = flaggedKind & KIND_MASK;
            if (kind == RecordLayout.PUT) {
                store.repeatPut(key, detail, partsId, version, value, expiresAtMillis, mediaType);
            } else {
                store.repeatRemoval(kind, detail, version, key);
            }
        }
    }

    /** Counts the versions that the maker of the records gave out without writing them. */
    public static void noteLastVersion(WriteAccess access, long version) {
        ((ExclusiveAccess) access).clock.set(0, version);
    }

    private static void take(ByteBuffer in, int count, Slice view) {
        view.wrap(in.array(), in.arrayOffset() + in.position(), count);
        in.position(in.position() + count);
    }
}
