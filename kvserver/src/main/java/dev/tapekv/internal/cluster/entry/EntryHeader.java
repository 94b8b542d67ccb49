package dev.tapekv.internal.cluster.entry;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;

/**
 * What the leader decides for all members. An entry is a header and a {@link BatchFragment}, or is empty. As varints:
 *
 * <pre>[format][timeMillis][maxPutBytes][heapBytes][checkedIndex + 1][checksum]</pre>
 *
 * @param maxPutBytes how far {@link ReplicaState#putBytes} may grow, given the leader's disk; past it puts fail on every
 *     member alike
 * @param heapBytes what one command's results may take
 * @param checksum the leader's {@link ReplicaState#checksum} after the entry at {@code checkedIndex}
 */
public record EntryHeader(long timeMillis, long maxPutBytes, long heapBytes, long checkedIndex, long checksum) {
    private static final int FORMAT = 1;

    public static EntryHeader readFrom(ByteReader in) {
        long format = in.number();
        if (format != FORMAT) {
            throw new TapeKvException("the cluster's log has format " + format + ", and this TapeKV reads " + FORMAT
                    + "; upgrade TapeKV");
        }
        return new EntryHeader(in.number(), in.number(), in.number(), in.number() - 1, in.number());
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter()
                .number(FORMAT)
                .number(timeMillis)
                .number(maxPutBytes)
                .number(heapBytes);
        return out.number(checkedIndex + 1).number(checksum).toBytes();
    }
}
