package dev.tapekv.internal.http.routes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.KeyRange;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.Query;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.operation.RangePager;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.access.ReadAccess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One page of {@code GET /kv}. It is filled in short visits to the actor, each a page of the {@link RangePager}, so that
 * it holds up nobody and takes its memory as it goes. The actor and the IO thread take turns with its fields.
 */
final class Listing {
    static final List<String> PARAMETERS = List.of(
            "key", "prefix", "from", "to", "reverse", "contains", "values", "details", "count", "limit", "cursor");

    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 10_000;
    private static final int MAX_PAGE_BYTES = 1 << 20;
    private static final int BYTES_PER_VISIT = 64 << 10;
    private static final int HEAP_BYTES_PER_ROW = 96;
    private static final byte[] NONE = {};

    private final Backend backend;
    private final HttpExchange exchange;
    private final byte[] prefix;
    private final KeyRange range;
    private final KeyRange fromCursor;
    private final String contained;
    private final int limit;
    private final boolean withValues;
    private final boolean withDetails;
    private final boolean withCount;

    private final List<Row> rows = new ArrayList<>();
    private long pageBytes;
    private long rowHeapBytes;
    private long heldBytes;
    /** The length of a value that was too long for a visit. The next visit takes it, once the memory is held. */
    private int largeValueBytes;

    private @Nullable String cursor;
    private long count;
    private long damaged;

    /** Checks the parameters. */
    Listing(Backend backend, HttpExchange exchange, Query query) {
        this.backend = backend;
        this.exchange = exchange;
        prefix = requireNonNullElse(query.bytes("prefix"), NONE);
        byte[] from = requireNonNullElse(query.bytes("from"), NONE);
        byte[] to = requireNonNullElse(query.bytes("to"), NONE);
        KeyRange ascending =
                KeyRange.startingWith(prefix).intersect(KeyRange.between(from, to.length == 0 ? null : to));
        range = query.flag("reverse") ? ascending.reversed() : ascending;
        fromCursor = PageCursor.rest(prefix, range, query.text("cursor"));
        contained = new String(requireNonNullElse(query.bytes("contains"), NONE), ISO_8859_1);
        limit = "".equals(query.text("limit"))
                ? DEFAULT_LIMIT
                : (int) Math.min(MAX_LIMIT, query.positive("limit", Integer.MAX_VALUE, DEFAULT_LIMIT));
        withValues = query.flag("values");
        withDetails = query.flag("details");
        withCount = query.flag("count");
    }

    void start() {
        if (withCount) {
            count(range);
        } else {
            fill(fromCursor);
        }
    }

    private void count(KeyRange uncounted) {
        exchange.await(
                backend.read(access -> Optional.ofNullable(countSome(access, uncounted))),
                rest -> rest.ifPresentOrElse(this::count, () -> fill(fromCursor)));
    }

    private void fill(KeyRange unread) {
        exchange.await(backend.read(access -> Optional.ofNullable(visit(access, unread))), rest -> {
            long missingBytes = Math.max(0, rowHeapBytes + largeValueBytes - heldBytes);
            exchange.connection().hold(missingBytes);
            heldBytes += missingBytes;
            rest.ifPresentOrElse(this::fill, () -> exchange.respondJson(rowHeapBytes, this::writePage));
        });
    }

    /** This and the next three run on the actor, and return the part of the range that is left to do, if any. */
    private @Nullable KeyRange countSome(ReadAccess access, KeyRange uncounted) {
        if (contained.isEmpty()) {
            count = RangePager.count(access, uncounted);
            return null;
        }
        RangePage keys = keys(access, uncounted, Integer.MAX_VALUE);
        count += keys.rows().stream().filter(this::isMatch).count();
        return keys.rest(uncounted);
    }

    private @Nullable KeyRange visit(ReadAccess access, KeyRange unread) {
        KeyRange rest = contained.isEmpty() ? read(access, unread) : search(access, unread);
        if (rest != null) {
            if (!isFull()) {
                return rest;
            }
            RangePage next = keys(access, rest, 1);
            if (!next.rows().isEmpty()) {
                cursor = PageCursor.of(prefix, rest, rows.get(rows.size() - 1).key(), next.lastKey());
                return null;
            }
        }
        damaged += range.isEmpty() ? 0 : access.unreadableKeys(0); // They may belong to any range: its last page tells.
        return null;
    }

    /** Reads the records of only those keys that match. */
    private @Nullable KeyRange search(ReadAccess access, KeyRange unread) {
        RangePage keys = keys(access, unread, Integer.MAX_VALUE);
        long readBytes = 0;
        for (Row candidate : keys.rows()) {
            if (isMatch(candidate)) {
                int rowsBefore = rows.size();
                read(access, KeyRange.atLeast(candidate.key()).through(candidate.key()));
                if (largeValueBytes > 0) {
                    return startingAt(unread, candidate.key());
                }
                readBytes +=
                        rows.size() == rowsBefore ? 0 : rows.get(rowsBefore).pageBytes();
                if (isFull() || readBytes >= BYTES_PER_VISIT) {
                    return unread.after(candidate.key());
                }
            }
        }
        return keys.rest(unread);
    }

    private @Nullable KeyRange read(ReadAccess access, KeyRange unread) {
        Content content = withValues ? Content.VALUES : Content.METADATA;
        int roomBytes = (int) Math.min(BYTES_PER_VISIT, MAX_PAGE_BYTES - pageBytes);
        RangePage page = RangePager.page(
                access,
                largeValueBytes > 0
                        ? new RangeQuery(unread, 1, content, largeValueBytes)
                        : new RangeQuery(unread, limit - rows.size(), content, roomBytes));
        largeValueBytes = 0;
        damaged += page.more() ? page.damagedSkipped() : Math.max(0, page.damagedSkipped() - access.unreadableKeys(0));
        for (Row row : page.rows()) {
            if (withValues && row.loadedValue() == null && row.collection() == null) {
                largeValueBytes = row.valueLength();
                return startingAt(unread, row.key());
            }
            rows.add(row);
            long bytes = row.key().length + (withValues ? row.valueLength() : 0L);
            pageBytes += bytes;
            rowHeapBytes += HEAP_BYTES_PER_ROW + row.type().length() + bytes;
        }
        return page.rest(unread);
    }

    private static RangePage keys(ReadAccess access, KeyRange range, int limit) {
        return RangePager.page(access, new RangeQuery(range, limit, Content.KEYS, BYTES_PER_VISIT));
    }

    private static KeyRange startingAt(KeyRange range, byte[] key) {
        return range.intersect(range.isReversed() ? KeyRange.all().through(key) : KeyRange.atLeast(key));
    }

    private boolean isMatch(Row row) {
        return new String(row.key(), ISO_8859_1).contains(contained);
    }

    private boolean isFull() {
        return rows.size() == limit || pageBytes >= MAX_PAGE_BYTES;
    }

    private void writePage(JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("entries");
        for (Row row : rows) {
            writeRow(json, row);
        }
        json.writeEndArray();
        if (cursor != null) {
            json.writeStringField("cursor", cursor);
        }
        if (withCount) {
            json.writeNumberField("count", count);
        }
        if (damaged > 0) {
            json.writeNumberField("damaged", damaged);
        }
    }

    private void writeRow(JsonGenerator json, Row row) throws IOException {
        Row.Collection collection = row.collection();
        json.writeStartObject();
        Json.writeBytesField(json, "key", row.key());
        if (collection != null && (withValues || withDetails)) {
            json.writeStringField("type", collection.type());
        } else if (withValues) {
            Json.writeBytesField(json, "value", row.value());
        }
        if (withDetails) {
            if (collection == null) {
                json.writeNumberField("size", row.valueLength());
            } else {
                json.writeNumberField("length", collection.elements());
            }
            json.writeStringField("etag", EntityTags.of(row.version()));
            Json.writeAttributes(json, row.expiresAtMillis(), row.type());
        }
        json.writeEndObject();
    }
}
