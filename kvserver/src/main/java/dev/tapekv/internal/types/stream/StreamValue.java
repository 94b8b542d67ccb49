package dev.tapekv.internal.types.stream;

import static dev.tapekv.internal.types.collection.PackedElements.FIRST;
import static java.util.Objects.requireNonNullElse;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Decimals;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.PackedElements;
import dev.tapekv.internal.types.collection.PartCursor;
import dev.tapekv.internal.types.collection.PartPrefetch;
import dev.tapekv.internal.types.collection.PartTags;
import dev.tapekv.internal.types.collection.RankRange;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A stream: {@link #open} it, and after changes to it or its {@link ConsumerGroup}s {@link #save} it, all in one group.
 * Each entry is a part under {@code [id:8]['e'][millis:8][sequence:8]}. The header has all that adding one needs, so that
 * takes no tree, and allocates nothing. One thread reuses an instance.
 */
public final class StreamValue {
    /** An approximate trim removes entries in multiples of this, so that most adds need not trim at all. */
    public static final int TRIM_STEP = 100;

    // The header's fields. An id takes two.
    private static final int FIELD_BYTES = PackedElements.bytesFor(Long.BYTES);
    private static final int LAST_ID_AT = FIRST;
    private static final int FIRST_ID_AT = LAST_ID_AT + 2 * FIELD_BYTES;
    private static final int MAX_DELETED_ID_AT = FIRST_ID_AT + 2 * FIELD_BYTES;
    private static final int ENTRIES_ADDED_AT = MAX_DELETED_ID_AT + 2 * FIELD_BYTES;
    private static final int LAST_NUMBER_AT = ENTRIES_ADDED_AT + FIELD_BYTES;

    final Keys keys;
    final CollectionHeader header;

    private final PackedElements fields;
    private final StreamFields entryFields;
    private final byte[] idBytes = new byte[2 * Decimals.MAX_BYTES + 1];
    private final Slice idText = new Slice();

    public StreamValue(Keys keys) {
        this.keys = keys;
        header = new CollectionHeader(keys, ValueType.STREAM);
        fields = header.packed();
        entryFields = new StreamFields(keys.entry());
    }

    /** Returns whether the key is present; if not, only {@link #create} may follow. Throws if it holds another type. */
    public boolean open(Slice key) {
        return header.open(key);
    }

    public void create() {
        header.startParts();
        for (int at = LAST_ID_AT; at <= LAST_NUMBER_AT; at += FIELD_BYTES) {
            fields.insertLong(at, 0);
        }
    }

    public void save() {
        header.saveEvenIfEmpty();
    }

    public long length() {
        return header.count();
    }

    /** The last that was given out. Its entry may be gone. */
    public StreamId lastId() {
        return idAt(LAST_ID_AT);
    }

    /** {@link StreamId#MIN} if there are no entries. */
    public StreamId firstId() {
        return idAt(FIRST_ID_AT);
    }

    /** Trims do not count. */
    public StreamId maxDeletedId() {
        return idAt(MAX_DELETED_ID_AT);
    }

    public long entriesAdded() {
        return fields.getLong(ENTRIES_ADDED_AT);
    }

    /** Adds the arguments from one on as an entry, at this time or the last id's, whichever is later. Returns its id. */
    public Slice addNow(Request request, int firstField) {
        long now = keys.writer().now();
        long lastMillis = fields.getLong(LAST_ID_AT);
        if (Long.compareUnsigned(now, lastMillis) > 0) {
            return add(now, 0, request, firstField);
        }
        long sequence = fields.getLong(LAST_ID_AT + FIELD_BYTES) + 1;
        return add(sequence == 0 ? lastMillis + 1 : lastMillis, sequence, request, firstField);
    }

    /** For so many calls of {@link #addNow}. */
    public void prefetchAdds(int count, PartPrefetch parts) {
        long lastMillis = fields.getLong(LAST_ID_AT);
        long millis = Math.max(keys.reader().now(), lastMillis);
        long sequence = millis == lastMillis ? fields.getLong(LAST_ID_AT + FIELD_BYTES) + 1 : 0;
        for (int i = 0; i < count; i++) {
            parts.add(entryPrefix().addLong(millis).addLong(sequence + i).slice(), false);
        }
    }

    /** Like {@link #addNow}, with the next sequence number of a given time. */
    public Slice addAt(long millis, Request request, int firstField) {
        StreamId last = lastId();
        return add(millis, millis == last.millis() ? last.sequence() + 1 : 0, request, firstField);
    }

    /** Likewise with a given id. */
    public Slice add(long millis, long sequence, Request request, int firstField) {
        long lastMillis = fields.getLong(LAST_ID_AT);
        long lastSequence = fields.getLong(LAST_ID_AT + FIELD_BYTES);
        if (lastMillis == -1 && lastSequence == -1) {
            throw new CommandException("ERR The stream has exhausted the last possible ID, unable to add more items");
        }
        if (Long.compareUnsigned(millis, lastMillis) < 0
                || (millis == lastMillis && Long.compareUnsigned(sequence, lastSequence) <= 0)) {
            throw new CommandException(
                    "ERR The ID specified in XADD is equal or smaller than the target stream top item");
        }
        header.putPart(
                entryPrefix().addLong(millis).addLong(sequence).slice(), entryFields.encode(request, firstField));
        if (length() == 0) {
            setId(FIRST_ID_AT, millis, sequence);
        }
        setId(LAST_ID_AT, millis, sequence);
        fields.setLong(ENTRIES_ADDED_AT, entriesAdded() + 1);
        header.addToCount(1);
        return textOf(millis, sequence);
    }

    /** Good until the next call. */
    public Slice textOf(long millis, long sequence) {
        if (millis < 0 || sequence < 0) {
            return Slice.of(new StreamId(millis, sequence).toString());
        }
        int dash = Decimals.write(millis, idBytes, 0);
        idBytes[dash] = '-';
        return idText.wrap(idBytes, 0, Decimals.write(sequence, idBytes, dash + 1));
    }

    /** Null if there is no such entry. Good until the next lookup. */
    public @Nullable StreamFields find(StreamId id) {
        return header.findPart(id.addTo(entryPrefix()).slice()) ? entryFields.start() : null;
    }

    /** How many entries there are from one id to another, both included. */
    public long count(StreamId first, StreamId last) {
        if (length() == 0 || first.isAfter(lastId())) {
            return 0;
        }
        return first.isAfter(firstId()) || lastId().isAfter(last)
                ? entries(first, last).count()
                : length();
    }

    public long countBefore(StreamId id) {
        return id.isAfter(firstId()) ? count(StreamId.MIN, id.previous()) : 0;
    }

    public long countAfter(StreamId id) {
        return lastId().isAfter(id) ? count(id.next(), StreamId.MAX) : 0;
    }

    /** Shows a part of the entries that {@link #count} counts. */
    public void range(
            StreamId first,
            StreamId last,
            boolean reverse,
            RankRange part,
            BiConsumer<StreamId, StreamFields> visitor) {
        if (part.count() == 0) {
            return;
        }
        PartCursor cursor = entries(first, last).cursor(reverse, part.count()).skip(part.first());
        for (long i = 0; i < part.count(); i++) {
            StreamId id = step(cursor);
            cursor.load();
            visitor.accept(id, entryFields.start());
        }
    }

    /** Returns whether there was such an entry. */
    public boolean delete(StreamId id) {
        if (!header.deletePart(id.addTo(entryPrefix()).slice())) {
            return false;
        }
        header.addToCount(-1);
        if (id.isAfter(maxDeletedId())) {
            setId(MAX_DELETED_ID_AT, id);
        }
        if (id.equals(firstId())) {
            setId(
                    FIRST_ID_AT,
                    length() == 0
                            ? StreamId.MIN
                            : step(entries(id, StreamId.MAX).cursor(false, 1)));
        }
        return true;
    }

    /** A {@link #trim} of as many whole {@link #TRIM_STEP}s as the count has, unless it is of all entries. */
    public long trimAbout(long count) {
        return trim(count == length() ? count : count - count % TRIM_STEP);
    }

    /** Removes so many of the oldest entries, if that is positive, and returns how many. */
    public long trim(long count) {
        if (count <= 0) {
            return 0;
        }
        if (count >= Limits.MAX_GROUP_WRITES) {
            throw new LimitExceededException("one command may trim fewer than " + Limits.MAX_GROUP_WRITES
                    + " entries; trim in steps, with ~ and LIMIT");
        }
        PartCursor cursor = entries(firstId(), StreamId.MAX).cursor(false, count + 1);
        for (long i = 0; i < count; i++) {
            step(cursor);
            header.deletePart(cursor.key());
        }
        header.addToCount(-count);
        setId(FIRST_ID_AT, length() == 0 ? StreamId.MIN : step(cursor));
        return count;
    }

    /**
     * Sets what the stream remembers of its past, as a copy of another needs.
     *
     * @param added negative, and {@code maxDeleted} {@link StreamId#MIN}, to leave that as it is
     */
    public void setHistory(StreamId last, long added, StreamId maxDeleted) {
        if (maxDeletedId().isAfter(last)) {
            throw new CommandException("ERR The ID specified in XSETID is smaller than current max_deleted_entry_id");
        }
        if (countAfter(last) > 0) {
            throw new CommandException("ERR The ID specified in XSETID is smaller than the target stream top item");
        }
        if (added >= 0 && added < length()) {
            throw new CommandException(
                    "ERR The entries_added specified in XSETID is smaller than the target stream length");
        }
        setId(LAST_ID_AT, last);
        if (added >= 0) {
            fields.setLong(ENTRIES_ADDED_AT, added);
        }
        if (!maxDeleted.equals(StreamId.MIN)) {
            setId(MAX_DELETED_ID_AT, maxDeleted);
        }
    }

    /** For a repair: makes the header agree with the parts that there are. Returns whether that has changed it. */
    boolean followParts(long greatestNumber) {
        Slice before = fields.value().copy();
        IdRange all = entries(StreamId.MIN, StreamId.MAX);
        StreamId last = all.edge(true);
        fields.setCount(all.count());
        setId(FIRST_ID_AT, requireNonNullElse(all.edge(false), StreamId.MIN));
        if (last != null && last.isAfter(lastId())) {
            setId(LAST_ID_AT, last);
        }
        fields.setLong(ENTRIES_ADDED_AT, Math.max(entriesAdded(), length()));
        fields.setLong(LAST_NUMBER_AT, Math.max(fields.getLong(LAST_NUMBER_AT), greatestNumber));
        return !before.sameKey(fields.value());
    }

    /** A number that no other group or consumer of this stream has had. */
    long newNumber() {
        fields.setLong(LAST_NUMBER_AT, fields.getLong(LAST_NUMBER_AT) + 1);
        return fields.getLong(LAST_NUMBER_AT);
    }

    /** Call it while the length is right. */
    IdRange entries(StreamId first, StreamId last) {
        header.requireAllParts(PartTags.ENTRY);
        return new IdRange(keys, entryPrefix(), first, last);
    }

    /** For an entry that the header counts on. */
    private static StreamId step(PartCursor cursor) {
        if (!cursor.next()) {
            throw CollectionHeader.missingPart();
        }
        return StreamId.endOf(cursor.key());
    }

    private PartKey entryPrefix() {
        return header.partKey().addByte(PartTags.ENTRY);
    }

    private StreamId idAt(int at) {
        return new StreamId(fields.getLong(at), fields.getLong(at + FIELD_BYTES));
    }

    private void setId(int at, StreamId id) {
        setId(at, id.millis(), id.sequence());
    }

    private void setId(int at, long millis, long sequence) {
        fields.setLong(at, millis);
        fields.setLong(at + FIELD_BYTES, sequence);
    }
}
