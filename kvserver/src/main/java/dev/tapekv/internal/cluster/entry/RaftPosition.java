package dev.tapekv.internal.cluster.entry;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import org.apache.ratis.server.protocol.TermIndex;

/** An entry's place in the Raft log. */
public record RaftPosition(long term, long index) {
    /** Before the first entry. */
    public static final RaftPosition START = new RaftPosition(0, -1);

    public static RaftPosition readFrom(ByteReader in) {
        return new RaftPosition(in.number(), in.number() - 1);
    }

    public void writeTo(ByteWriter out) {
        out.number(term).number(index + 1);
    }

    public boolean isAfter(RaftPosition other) {
        return index > other.index;
    }

    public TermIndex toTermIndex() {
        return TermIndex.valueOf(term, index);
    }
}
