package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.store.format.Slice;

/**
 * What a member proposes: a {@linkplain BatchCodec batch}, or part of one, since Ratis takes no large entries. As varints:
 *
 * <pre>[member:text][run][sequence][batchBytes][offset][bytes]</pre>
 *
 * @param run random for each start of the member, which recognizes its own fragments by it
 * @param sequence a batch is applied only if this is above that of the member's last one, and so at most once
 */
public record BatchFragment(String member, long run, long sequence, int batchBytes, int offset, Slice bytes) {
    public static final int MAX_BYTES = 1 << 20;

    public static BatchFragment readFrom(ByteReader in) {
        String member = in.text();
        long run = in.number();
        long sequence = in.number();
        int batchBytes = (int) in.numberUpTo(Integer.MAX_VALUE, "a batch's size");
        int offset = (int) in.numberUpTo(batchBytes, "a fragment's offset");
        int length = in.count();
        return new BatchFragment(
                member, run, sequence, batchBytes, offset, new Slice().wrap(in.array(), in.skip(length), length));
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter().text(member).number(run).number(sequence);
        return out.number(batchBytes)
                .number(offset)
                .bytes(bytes.array(), bytes.offset(), bytes.length())
                .toBytes();
    }

    public int end() {
        return offset + bytes.length();
    }

    boolean isOfSameBatch(BatchFragment other) {
        return run == other.run && sequence == other.sequence;
    }
}
