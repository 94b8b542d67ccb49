package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.compat.FeatureLevel;

/**
 * What the leader decides for all members. An entry is a header and a {@link BatchFragment}, or a header alone, or is
 * empty. As varints:
 *
 * <pre>[level][timeMillis][maxPutBytes][heapBytes][checkedIndex + 1][checksum][timeChange, from level 2]</pre>
 *
 * @param level the cluster is at this level from here on, at least. It comes first, so that a member that does not know
 *     it reads no further.
 * @param timeMillis the leader's clock
 * @param maxPutBytes how far {@link ReplicaState#putBytes} may grow, given the leader's disk; past it puts fail on every
 *     member alike
 * @param heapBytes what one command's results may take
 * @param checksum the leader's {@link ReplicaState#checksum} after the entry at {@code checkedIndex}
 */
public record EntryHeader(
        FeatureLevel level,
        long timeMillis,
        long maxPutBytes,
        long heapBytes,
        long checkedIndex,
        long checksum,
        TimeChange timeChange) {
    /** What becomes of the cluster's time if it is far ahead of {@code timeMillis}. The order is part of the format. */
    public enum TimeChange {
        /** It stands still. */
        NONE,
        /** It stands still, and members get ready to set it back. */
        PREPARE,
        SET_BACK
    }

    public static EntryHeader readFrom(ByteReader in) {
        FeatureLevel level = FeatureLevel.numbered(in.number());
        return new EntryHeader(
                level,
                in.number(),
                in.number(),
                in.number(),
                in.number() - 1,
                in.number(),
                canSetTimeBack(level) ? TimeChange.values()[(int) in.number()] : TimeChange.NONE);
    }

    public static boolean canSetTimeBack(FeatureLevel level) {
        return level.includes(FeatureLevel.ORDERED_KEYS);
    }

    @SuppressWarnings("EnumOrdinal")
    public byte[] encode() {
        ByteWriter out = new ByteWriter()
                .number(level.number())
                .number(timeMillis)
                .number(maxPutBytes)
                .number(heapBytes);
        out.number(checkedIndex + 1).number(checksum);
        return (canSetTimeBack(level) ? out.number(timeChange.ordinal()) : out).toBytes();
    }
}
