package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;

/**
 * Names a batch of requests, or a round. As varints: {@code [member:text][run][sequence]}
 *
 * @param member empty for a round
 * @param run random for each start of the member, which recognizes its own by it
 * @param sequence a batch is applied only if this is above that of the member's last one, and so at most once
 */
public record BatchId(String member, long run, long sequence) {
    static BatchId readFrom(ByteReader in) {
        return new BatchId(in.text(), in.number(), in.number());
    }

    ByteWriter writeTo(ByteWriter out) {
        return out.text(member).number(run).number(sequence);
    }
}
