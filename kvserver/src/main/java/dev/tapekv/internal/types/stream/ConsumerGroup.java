package dev.tapekv.internal.types.stream;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.PartCursor;
import dev.tapekv.internal.types.collection.PartTags;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A consumer group, good while its stream is open. It is a part under {@code ['g'][name]}, and each of its consumers one
 * under {@code ['c'][group's number:8][name]}. {@link Deliveries} hands its entries out.
 */
public final class ConsumerGroup {
    /** In place of a count that deletions have made impossible to tell. */
    public static final long UNKNOWN = -1;

    private static final int PAGE_KEYS = 32;

    final StreamValue stream;

    private final CollectionHeader header;
    private final Slice name;
    private final long number;
    private final PendingEntries pending;
    private StreamId lastDeliveredId = StreamId.MIN;
    private long entriesRead;

    private ConsumerGroup(StreamValue stream, Slice name, long number) {
        this.stream = stream;
        this.name = name;
        this.number = number;
        header = stream.header;
        pending = new PendingEntries(stream, number);
    }

    public static @Nullable ConsumerGroup find(StreamValue stream, Slice name) {
        return stream.header.findPart(keyOf(stream, name)) ? found(stream, name) : null;
    }

    /** For a name that the stream does not have. */
    public static void create(StreamValue stream, Slice name, StreamId lastDeliveredId, long entriesRead) {
        new ConsumerGroup(stream, name, stream.newNumber()).setPosition(lastDeliveredId, entriesRead);
    }

    public static long countIn(StreamValue stream) {
        return stream.keys.reader().count(tagged(stream, PartTags.GROUP), tagged(stream, PartTags.GROUP + 1));
    }

    /** Shows up to {@code limit} of a stream's groups in the order of their names, after skipping some. */
    public static void visitAll(StreamValue stream, long skipped, long limit, Consumer<ConsumerGroup> visitor) {
        PartCursor cursor = PartCursor.ofTag(stream.keys, stream.header.partsId(), PartTags.GROUP, false, PAGE_KEYS)
                .skip(skipped);
        for (long i = 0; i < limit && cursor.next(); i++) {
            cursor.load();
            visitor.accept(found(stream, nameIn(cursor.key(), PartKey.ID_BYTES + 1)));
        }
    }

    public Slice name() {
        return name;
    }

    public StreamId lastDeliveredId() {
        return lastDeliveredId;
    }

    /** How many entries the stream had ever had, up to the last delivered; or {@link #UNKNOWN}. */
    public long entriesRead() {
        return entriesRead;
    }

    /** How many entries are yet to be delivered, as Redis reckons it; null where it cannot. */
    public @Nullable Long lag() {
        long added = stream.entriesAdded();
        if (added == 0) {
            return 0L;
        }
        long read =
                entriesRead != UNKNOWN && !hasDeletionsFrom(lastDeliveredId) ? entriesRead : addedUpTo(lastDeliveredId);
        return read == UNKNOWN ? null : added - read;
    }

    public PendingEntries pending() {
        return pending;
    }

    public void setPosition(StreamId lastDelivered, long read) {
        lastDeliveredId = lastDelivered;
        entriesRead = read;
        save();
    }

    public void destroy() {
        visitConsumers(0, Long.MAX_VALUE, this::deleteConsumer);
        header.deletePart(keyOf(stream, name));
    }

    public long consumerCount() {
        return stream.keys.reader().count(consumersOf(number), consumersOf(number + 1));
    }

    /** As {@link #visitAll}. */
    public void visitConsumers(long skipped, long limit, Consumer<StreamConsumer> visitor) {
        Slice prefix = consumersOf(number);
        PartCursor cursor =
                new PartCursor(stream.keys, prefix, consumersOf(number + 1), false, PAGE_KEYS).skip(skipped);
        for (long i = 0; i < limit && cursor.next(); i++) {
            cursor.load();
            visitor.accept(foundConsumer(nameIn(cursor.key(), prefix.length())));
        }
    }

    public @Nullable StreamConsumer findConsumer(Slice consumerName) {
        return header.findPart(consumerKey(consumerName)) ? foundConsumer(consumerName) : null;
    }

    /** For a name that the group does not have. */
    public StreamConsumer createConsumer(Slice consumerName) {
        StreamConsumer consumer = new StreamConsumer(
                consumerName, stream.newNumber(), stream.keys.writer().now(), StreamConsumer.NEVER);
        put(consumer);
        return consumer;
    }

    /** Returns how many entries were pending for it. They no longer are. */
    public long deleteConsumer(StreamConsumer consumer) {
        long count = pending.count(consumer);
        pending.visit(consumer, StreamId.MIN, StreamId.MAX, count, entry -> {
            pending.remove(entry);
            return true;
        });
        header.deletePart(consumerKey(consumer.name()));
        return count;
    }

    void put(StreamConsumer consumer) {
        header.putPart(consumerKey(consumer.name()), consumer.encode());
    }

    /** Moves on to the next entry, until {@link #save}. */
    void advanceTo(StreamId id) {
        if (entriesRead != UNKNOWN
                && !stream.firstId().isAfter(lastDeliveredId)
                && !hasDeletionsFrom(lastDeliveredId)) {
            entriesRead++;
        } else if (stream.entriesAdded() != 0) {
            entriesRead = addedUpTo(id);
        }
        lastDeliveredId = id;
    }

    void save() {
        ByteBuffer value = ByteBuffer.allocate(4 * Long.BYTES)
                .putLong(number)
                .putLong(lastDeliveredId.millis())
                .putLong(lastDeliveredId.sequence())
                .putLong(entriesRead);
        header.putPart(keyOf(stream, name), Slice.of(value.array()));
    }

    private boolean hasDeletionsFrom(StreamId id) {
        StreamId deleted = stream.maxDeletedId();
        return stream.length() > 0 && !deleted.equals(StreamId.MIN) && !id.isAfter(deleted);
    }

    /** How many entries were ever added up to an id. That is known only at the ends of the stream. */
    private long addedUpTo(StreamId id) {
        long added = stream.entriesAdded();
        if (id.isAfter(stream.lastId())) {
            return UNKNOWN;
        }
        if (stream.length() == 0 || id.equals(stream.lastId())) {
            return added;
        }
        StreamId first = stream.firstId();
        StreamId deleted = stream.maxDeletedId();
        if (id.isAfter(first) || !first.isAfter(deleted) || (deleted.isAfter(id) && !id.equals(StreamId.MIN))) {
            return UNKNOWN;
        }
        return added - stream.length() + (id.equals(first) ? 1 : 0);
    }

    private static ConsumerGroup found(StreamValue stream, Slice name) {
        ByteBuffer value = ByteBuffer.wrap(stream.keys.entry().copyValue());
        ConsumerGroup group = new ConsumerGroup(stream, name, value.getLong());
        group.lastDeliveredId = new StreamId(value.getLong(), value.getLong());
        group.entriesRead = value.getLong();
        return group;
    }

    private StreamConsumer foundConsumer(Slice consumerName) {
        return StreamConsumer.decode(consumerName, stream.keys.entry().copyValue());
    }

    private static Slice keyOf(StreamValue stream, Slice name) {
        return stream.header.partKey().addByte(PartTags.GROUP).add(name).slice();
    }

    private Slice consumerKey(Slice consumerName) {
        return header.partKey()
                .addByte(PartTags.CONSUMER)
                .addLong(number)
                .add(consumerName)
                .slice();
    }

    private static Slice tagged(StreamValue stream, int tag) {
        return stream.header.partKey().addByte(tag).slice().copy();
    }

    private Slice consumersOf(long groupNumber) {
        return header.partKey()
                .addByte(PartTags.CONSUMER)
                .addLong(groupNumber)
                .slice()
                .copy();
    }

    private static Slice nameIn(Slice key, int prefixBytes) {
        return new Slice().wrap(key.toBytes(), prefixBytes, key.length() - prefixBytes);
    }
}
