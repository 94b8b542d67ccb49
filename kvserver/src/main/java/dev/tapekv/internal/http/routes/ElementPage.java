package dev.tapekv.internal.http.routes;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.internal.http.exchange.JsonBody;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.Element;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.list.ListValue;
import dev.tapekv.internal.types.members.HashValue;
import dev.tapekv.internal.types.members.MemberCollection;
import dev.tapekv.internal.types.members.MemberCursor;
import dev.tapekv.internal.types.members.SetValue;
import dev.tapekv.internal.types.members.SortedSetValue;
import dev.tapekv.internal.types.stream.StreamFields;
import dev.tapekv.internal.types.stream.StreamId;
import dev.tapekv.internal.types.stream.StreamValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of a collection's elements, read in one visit to the actor. It is for looking at them: long strings are cut, so that
 * a page is small whatever the collection holds.
 */
final class ElementPage implements JsonBody {
    private static final int MAX_STRING_BYTES = 4 << 10;
    private static final int MAX_STREAM_FIELDS = 100;
    private static final int MAX_PAGE_BYTES = 256 << 10;
    private static final int HEAP_BYTES_PER_STRING = 64;
    private static final int MAX_UTF8_TAIL_BYTES = 3;

    /** A record is checked whole, however little of it is shown. */
    private static final int MAX_CHECKED_BYTES = 16 << 20;

    private final int limit;
    private final ValueType type;
    private final long length;
    private final long version;
    private final long expiresAtMillis;
    private final List<JsonBody> elements = new ArrayList<>();
    private long heapBytes;
    private long checkedBytes;
    private @Nullable String cursor;

    /** The cursor {@code from} is a stream's id, or else an index. Empty means the start. */
    ElementPage(ReadAccess access, Slice key, String from, int limit) {
        Keys keys = new Keys().use(access);
        keys.stopTime();
        if (!keys.findAny(key)) {
            throw KeyRoutes.noSuchKey();
        }
        this.limit = limit;
        type = keys.entry().type();
        if (type == ValueType.STRING) {
            throw new Problem(409, "the key holds a string, which has no elements; read it under /kv");
        }
        length = CollectionHeader.countOf(keys.entry());
        version = keys.entry().version();
        expiresAtMillis = keys.entry().expiresAtMillis();
        switch (type) {
            case HASH -> readMembers(new HashValue(keys), key, index(from));
            case SET -> readMembers(new SetValue(keys), key, index(from));
            case SORTED_SET -> readMembers(new SortedSetValue(keys), key, index(from));
            case LIST -> readList(new ListValue(keys), key, index(from));
            default -> readStream(new StreamValue(keys), key, id(from));
        }
    }

    long heapBytes() {
        return heapBytes;
    }

    private void readMembers(MemberCollection collection, Slice key, long first) {
        collection.open(key);
        if (first < length) {
            MemberCursor members = collection.members(first, Math.min(limit, length - first), false);
            while (hasRoom() && members.next()) {
                elements.add(member(members));
            }
        }
        goOnAfter(first);
    }

    private JsonBody member(MemberCursor at) {
        byte[] member = at.member().toBytes();
        JsonBody name = string(type == ValueType.HASH ? "field" : "member", member, member.length);
        if (type == ValueType.SORTED_SET) {
            String score = Doubles.format(at.value().score()); // As text, since JSON has no infinity.
            return both(name, json -> json.writeStringField("score", score));
        }
        return type == ValueType.HASH ? both(name, string("value", at.value().asElement())) : name;
    }

    private void readList(ListValue list, Slice key, long first) {
        list.open(key);
        for (long next = first; next < length && hasRoom(); next++) {
            long index = next;
            elements.add(both(json -> json.writeNumberField("index", index), string("value", list.get(index))));
        }
        goOnAfter(first);
    }

    private void goOnAfter(long first) {
        long next = first + elements.size();
        cursor = next < length ? Long.toString(next) : null;
    }

    private void readStream(StreamValue stream, Slice key, StreamId first) {
        stream.open(key);
        long left = stream.count(first, StreamId.MAX);
        StreamId[] next = {first};
        for (; left > 0 && hasRoom(); left--) {
            stream.range(next[0], StreamId.MAX, false, new RankRange(0, 1), (id, fields) -> {
                elements.add(streamEntry(id, fields));
                next[0] = id.equals(StreamId.MAX) ? id : id.next();
            });
        }
        cursor = left > 0 ? next[0].toString() : null;
    }

    private JsonBody streamEntry(StreamId id, StreamFields fields) {
        int count = fields.count() / 2;
        List<JsonBody> pairs = new ArrayList<>();
        while (pairs.size() < Math.min(count, MAX_STREAM_FIELDS)) {
            pairs.add(both(string("field", fields.next()), string("value", fields.next())));
        }
        return json -> {
            json.writeStringField("id", id.toString());
            writeObjects(json, "fields", pairs);
            if (pairs.size() < count) {
                json.writeNumberField("field_count", count);
            }
        };
    }

    private boolean hasRoom() {
        return elements.size() < limit && heapBytes < MAX_PAGE_BYTES && checkedBytes < MAX_CHECKED_BYTES;
    }

    private JsonBody string(String name, Element element) {
        return string(name, element.firstBytes(MAX_STRING_BYTES + 1), element.length());
    }

    private JsonBody string(String name, byte[] start, int wholeBytes) {
        byte[] shown = wholeBytes > MAX_STRING_BYTES ? cut(start) : start;
        heapBytes += HEAP_BYTES_PER_STRING + shown.length;
        checkedBytes += wholeBytes;
        return json -> {
            Json.writeBytesField(json, name, shown);
            if (shown.length < wholeBytes) {
                json.writeNumberField(name + "_size", wholeBytes);
            }
        };
    }

    /** Between two characters, so that text stays text. */
    private static byte[] cut(byte[] bytes) {
        int end = MAX_STRING_BYTES;
        while (end > MAX_STRING_BYTES - MAX_UTF8_TAIL_BYTES && (bytes[end] & 0xC0) == 0x80) {
            end--;
        }
        return Arrays.copyOf(bytes, end);
    }

    @Override
    public void writeFields(JsonGenerator json) throws IOException {
        json.writeStringField("type", type.redisName());
        json.writeNumberField("length", length);
        json.writeStringField("etag", EntityTags.of(version));
        Json.writeAttributes(json, expiresAtMillis, "");
        writeObjects(json, "elements", elements);
        if (cursor != null) {
            json.writeStringField("cursor", cursor);
        }
    }

    private static void writeObjects(JsonGenerator json, String name, List<JsonBody> objects) throws IOException {
        json.writeArrayFieldStart(name);
        for (JsonBody object : objects) {
            json.writeStartObject();
            object.writeFields(json);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static JsonBody both(JsonBody first, JsonBody second) {
        return json -> {
            first.writeFields(json);
            second.writeFields(json);
        };
    }

    private static long index(String cursor) {
        if (!cursor.matches("[0-9]{0,18}")) {
            throw badCursor(cursor);
        }
        return cursor.isEmpty() ? 0 : Long.parseLong(cursor);
    }

    private static StreamId id(String cursor) {
        StreamId id = cursor.isEmpty() ? StreamId.MIN : StreamId.parseOrNull(Slice.of(cursor), 0);
        if (id == null) {
            throw badCursor(cursor);
        }
        return id;
    }

    private static Problem badCursor(String cursor) {
        return new Problem(400, "the cursor " + Json.quote(cursor) + " is not one that a page of this key gave");
    }
}
