package dev.tapekv.internal.types.members;

import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.collection.Element;
import org.jspecify.annotations.Nullable;

/** What a member has: a value in a hash, or a score. It is a view, good until the next lookup or change. */
public final class MemberValue {
    private final Slice value = new Slice();
    private @Nullable Entry large;

    /** For the caller to point at a value. */
    Slice valueView() {
        large = null;
        return value;
    }

    MemberValue withValueOf(Entry part) {
        large = part.isLarge() ? part : null;
        if (large == null) {
            Slice bytes = part.value();
            value.wrap(bytes.array(), bytes.offset(), bytes.length());
        }
        return this;
    }

    public int valueLength() {
        return large != null ? large.valueLength() : value.length();
    }

    /** A large one is copied onto the heap. */
    public Slice value() {
        return large != null ? Slice.of(large.copyValue()) : value;
    }

    /** For reading only the start of one that may be large. */
    public Element asElement() {
        return large != null ? new Element().of(large, 0, large.valueLength()) : new Element().of(value);
    }

    /** A large one is streamed. */
    public void writeValue(Reply reply) {
        if (large != null) {
            reply.value(large);
        } else {
            reply.bulk(value);
        }
    }

    /** In a set, every score is 1. */
    public double score() {
        return value.length() == 0 ? 1 : SortedSetValue.decode(PartKey.longAt(value, 0));
    }
}
