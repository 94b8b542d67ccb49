package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.store.format.Slice;

/**
 * A {@linkplain BatchCodec batch} or a {@link Round}, or part of one, since neither gRPC nor Ratis takes large messages.
 * As varints:
 *
 * <pre>[id][batchBytes][offset][bytes]</pre>
 */
public record BatchFragment(BatchId id, int batchBytes, int offset, Slice bytes) {
    /** For a batch. */
    public static final int MAX_BYTES = 1 << 20;

    public static BatchFragment of(BatchId id, byte[] batch, int offset, int maxBytes) {
        int length = Math.min(maxBytes, batch.length - offset);
        return new BatchFragment(id, batch.length, offset, new Slice().wrap(batch, offset, length));
    }

    public static BatchFragment readFrom(ByteReader in) {
        BatchId id = BatchId.readFrom(in);
        int batchBytes = (int) in.numberUpTo(Integer.MAX_VALUE, "a batch's size");
        int offset = (int) in.numberUpTo(batchBytes, "a fragment's offset");
        return new BatchFragment(id, batchBytes, offset, view(in));
    }

    /** The next bytes, without a copy. */
    static Slice view(ByteReader in) {
        int length = in.count();
        return new Slice().wrap(in.array(), in.skip(length), length);
    }

    public byte[] encode() {
        return id.writeTo(new ByteWriter())
                .number(batchBytes)
                .number(offset)
                .bytes(bytes.array(), bytes.offset(), bytes.length())
                .toBytes();
    }

    public int end() {
        return offset + bytes.length();
    }

    public boolean isLast() {
        return end() == batchBytes;
    }
}
