package dev.tapekv.internal.types.stream;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.PartCursor;
import dev.tapekv.internal.types.collection.PartTags;
import java.nio.ByteBuffer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a {@link ConsumerGroup} has delivered, and that are yet to be acknowledged. Each is a part under {@code
 * ['p'][group's number:8][entry's id:16]}, and an empty one under {@code ['q'][consumer's number:8][entry's id:16]}. The
 * tree counts them. Where a method takes a null consumer, it means all of them.
 */
public final class PendingEntries {
    private static final int FIXED_BYTES = 3 * Long.BYTES;
    private static final Slice EMPTY = new Slice();

    public record Pending(StreamId id, long deliveredMillis, long deliveries, long ownerNumber, Slice owner) {
        public long idleMillis(long nowMillis) {
            return Math.max(0, nowMillis - deliveredMillis);
        }
    }

    private final Keys keys;
    private final CollectionHeader header;
    private final long groupNumber;

    PendingEntries(StreamValue stream, long groupNumber) {
        keys = stream.keys;
        header = stream.header;
        this.groupNumber = groupNumber;
    }

    public long count(@Nullable StreamConsumer owner) {
        return range(owner, StreamId.MIN, StreamId.MAX).count();
    }

    /** The lowest or the highest id; null if there is none. */
    public @Nullable StreamId edge(boolean highest) {
        return range(null, StreamId.MIN, StreamId.MAX).edge(highest);
    }

    /** Shows those from one id to another, both included, until the visitor returns false. It may change them. */
    public void visit(
            @Nullable StreamConsumer owner, StreamId first, StreamId last, long expected, Predicate<Pending> visitor) {
        PartCursor cursor = range(owner, first, last).cursor(false, expected);
        while (cursor.next()) {
            Pending pending = find(StreamId.endOf(cursor.key()));
            if (pending == null) {
                throw CollectionHeader.missingPart();
            }
            if (!visitor.test(pending)) {
                return;
            }
        }
    }

    /** Returns whether the entry was pending. */
    public boolean acknowledge(StreamId id) {
        Pending pending = find(id);
        if (pending != null) {
            remove(pending);
        }
        return pending != null;
    }

    @Nullable
    Pending find(StreamId id) {
        if (!header.findPart(keyOf(PartTags.PENDING_IN_GROUP, groupNumber, id))) {
            return null;
        }
        byte[] value = keys.entry().copyValue();
        ByteBuffer numbers = ByteBuffer.wrap(value);
        Slice owner = new Slice().wrap(value, FIXED_BYTES, value.length - FIXED_BYTES);
        return new Pending(id, numbers.getLong(), numbers.getLong(), numbers.getLong(), owner);
    }

    /** @param before what {@link #find} gives for the id */
    void assign(StreamId id, @Nullable Pending before, StreamConsumer owner, long deliveredMillis, long deliveries) {
        if (before == null || before.ownerNumber != owner.number()) {
            if (before != null) {
                header.deletePart(keyOf(PartTags.PENDING_FOR_CONSUMER, before.ownerNumber, id));
            }
            header.putPart(keyOf(PartTags.PENDING_FOR_CONSUMER, owner.number(), id), EMPTY);
        }
        Slice name = owner.name();
        ByteBuffer value = ByteBuffer.allocate(FIXED_BYTES + name.length())
                .putLong(deliveredMillis)
                .putLong(deliveries)
                .putLong(owner.number())
                .put(name.array(), name.offset(), name.length());
        header.putPart(keyOf(PartTags.PENDING_IN_GROUP, groupNumber, id), Slice.of(value.array()));
    }

    void remove(Pending pending) {
        header.deletePart(keyOf(PartTags.PENDING_IN_GROUP, groupNumber, pending.id));
        header.deletePart(keyOf(PartTags.PENDING_FOR_CONSUMER, pending.ownerNumber, pending.id));
    }

    /** For a repair: removes what a consumer's list has, and the group's does not give to that consumer. */
    void dropStrays(StreamConsumer consumer) {
        PartCursor cursor = range(consumer, StreamId.MIN, StreamId.MAX).cursor(false, Long.MAX_VALUE);
        while (cursor.next()) {
            keys.work().reset();
            Pending pending = find(StreamId.endOf(cursor.key()));
            if (pending == null || pending.ownerNumber != consumer.number()) {
                header.deletePart(cursor.key());
            }
        }
    }

    Slice consumersKey(long consumerNumber, StreamId id) {
        return keyOf(PartTags.PENDING_FOR_CONSUMER, consumerNumber, id);
    }

    private IdRange range(@Nullable StreamConsumer owner, StreamId first, StreamId last) {
        PartKey prefix = owner == null
                ? prefix(PartTags.PENDING_IN_GROUP, groupNumber)
                : prefix(PartTags.PENDING_FOR_CONSUMER, owner.number());
        return new IdRange(keys, prefix, first, last);
    }

    private PartKey prefix(int tag, long number) {
        return header.partKey().addByte(tag).addLong(number);
    }

    private Slice keyOf(int tag, long number, StreamId id) {
        return id.addTo(prefix(tag, number)).slice();
    }
}
