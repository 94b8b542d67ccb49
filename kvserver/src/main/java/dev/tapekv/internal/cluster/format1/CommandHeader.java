package dev.tapekv.internal.cluster.format1;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.entry.EntryHeader;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.operation.OperationExecutor;

/**
 * What the leader decides for all members, so that a batch comes out the same on each. As varints:
 *
 * <pre>[1][timeMillis][maxPutBytes][heapBytes][checkedIndex + 1][checksum]</pre>
 *
 * @param maxPutBytes how far {@link ReplicaState#putBytes} may grow, given the leader's disk; past it puts fail on every
 *     member alike
 * @param heapBytes what one command's results may take
 * @param checksum the leader's {@link ReplicaState#checksum} after the entry at {@code checkedIndex}
 */
public record CommandHeader(long timeMillis, long maxPutBytes, long heapBytes, long checkedIndex, long checksum)
        implements EntryHeader {
    public static CommandHeader following(ReplicaState state, long maxPutBytes) {
        return new CommandHeader(
                System.currentTimeMillis(),
                maxPutBytes,
                OperationExecutor.OWN_HEAP_BYTES,
                state.appliedIndex(),
                state.checksum());
    }

    /** Reads what follows the level. */
    public static CommandHeader readFrom(ByteReader in) {
        return new CommandHeader(in.number(), in.number(), in.number(), in.number() - 1, in.number());
    }

    @Override
    public FeatureLevel level() {
        return FeatureLevel.INITIAL;
    }

    @Override
    public byte[] encode() {
        ByteWriter out = new ByteWriter().number(level().number()).number(timeMillis);
        return out.number(maxPutBytes)
                .number(heapBytes)
                .number(checkedIndex + 1)
                .number(checksum)
                .toBytes();
    }
}
