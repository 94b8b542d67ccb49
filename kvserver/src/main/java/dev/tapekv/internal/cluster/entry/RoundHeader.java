package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.compat.FeatureLevel;

/**
 * The header of a fragment of a {@link Round}, or of an entry that only changes the level or the time. As varints:
 *
 * <pre>[level][timeMillis][baseIndex + 1][checksum][timeChange]</pre>
 *
 * @param baseIndex the leader's {@link ReplicaState#baseIndex} when it executed the round, which is void on any other
 * @param checksum the leader's {@link ReplicaState#checksum}
 */
public record RoundHeader(FeatureLevel level, long timeMillis, long baseIndex, long checksum, TimeChange timeChange)
        implements EntryHeader {
    /** What becomes of the cluster's time if it is far ahead of {@code timeMillis}. The order is part of the format. */
    public enum TimeChange {
        /** It stands still. */
        NONE,
        /** It stands still, and members get ready to set it back. */
        PREPARE,
        SET_BACK
    }

    /** Reads what follows the level. */
    public static RoundHeader readFrom(FeatureLevel level, ByteReader in) {
        return new RoundHeader(
                level, in.number(), in.number() - 1, in.number(), TimeChange.values()[(int) in.number()]);
    }

    @Override
    @SuppressWarnings("EnumOrdinal")
    public byte[] encode() {
        ByteWriter out = new ByteWriter().number(level.number()).number(timeMillis);
        return out.number(baseIndex + 1)
                .number(checksum)
                .number(timeChange.ordinal())
                .toBytes();
    }
}
