package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.compat.FeatureLevel;

/**
 * What the leader decides for all members. An entry is a header and a {@link BatchFragment}, or a header alone, or is
 * empty. As varints:
 *
 * <pre>[level][timeMillis][maxPutBytes][heapBytes][checkedIndex + 1][checksum]</pre>
 *
 * @param level the cluster is at this level from here on, at least. It comes first, so that a member that does not know
 *     it reads no further.
 * @param timeMillis the leader's clock, or {@link #TIME_HELD}
 * @param maxPutBytes how far {@link ReplicaState#putBytes} may grow, given the leader's disk; past it puts fail on every
 *     member alike
 * @param heapBytes what one command's results may take
 * @param checksum the leader's {@link ReplicaState#checksum} after the entry at {@code checkedIndex}
 */
public record EntryHeader(
        FeatureLevel level, long timeMillis, long maxPutBytes, long heapBytes, long checkedIndex, long checksum) {
    /** The leader's clock is far behind the cluster's time: members get ready to set that back, and it stands still. */
    public static final long TIME_HELD = 0;

    public static EntryHeader readFrom(ByteReader in) {
        return new EntryHeader(
                FeatureLevel.numbered(in.number()),
                in.number(),
                in.number(),
                in.number(),
                in.number() - 1,
                in.number());
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter()
                .number(level.number())
                .number(timeMillis)
                .number(maxPutBytes)
                .number(heapBytes);
        return out.number(checkedIndex + 1).number(checksum).toBytes();
    }
}
