package dev.tapekv.internal.types.collection;

import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A view of a string in a list or a stream, good until the next is read. One in a large record stays off the heap. */
public final class Element {
    private final Slice small = new Slice();
    private @Nullable Entry large;
    private int offset;
    private int length;

    public Element of(Slice bytes) {
        small.wrap(bytes.array(), bytes.offset(), bytes.length());
        large = null;
        length = bytes.length();
        return this;
    }

    /** A range of a record's value. */
    public Element of(Entry record, int from, int count) {
        if (!record.isLarge()) {
            Slice value = record.value();
            return of(small.wrap(value.array(), value.offset() + from, count));
        }
        large = record;
        offset = from;
        length = count;
        return this;
    }

    public int length() {
        return length;
    }

    public byte[] toBytes() {
        return firstBytes(length);
    }

    /** A copy of at most so many. */
    public byte[] firstBytes(int maxCount) {
        byte[] bytes = new byte[Math.min(length, maxCount)];
        if (large == null) {
            System.arraycopy(small.array(), small.offset(), bytes, 0, bytes.length);
        } else {
            large.copyValue(offset, bytes, 0, bytes.length);
        }
        return bytes;
    }

    public void writeTo(Reply reply) {
        if (large == null) {
            reply.bulk(small);
        } else if (length == large.valueLength()) {
            reply.value(large);
        } else {
            reply.valueRange(large, offset, offset + length);
        }
    }

    public boolean matches(Slice wanted) {
        if (large == null || length != wanted.length()) {
            return large == null && small.sameBytes(wanted);
        }
        return Arrays.equals(toBytes(), 0, length, wanted.array(), wanted.offset(), wanted.offset() + length);
    }
}
