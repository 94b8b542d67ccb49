package dev.tapekv.internal.http.routes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.JsonBody;
import dev.tapekv.internal.http.exchange.Query;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.json.JsonEntry;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of {@code GET /kv}. It is filled in short visits to the actor, so that a search through many keys holds up
 * nobody. The actor and the IO thread take turns with its fields.
 */
final class Listing {
    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 10_000;
    private static final int MAX_VISITS = 200;
    private static final int MAX_PAGE_BYTES = 1 << 20;
    private static final int MAX_FOUND_BYTES_PER_VISIT = 32 << 10;

    /** Work is counted in bytes checked, and a visit does well under a millisecond of it. */
    private static final int WORK_PER_VISIT = 1 << 20;

    private static final int WORK_PER_STEP = 1 << 10;
    private static final int BYTES_PER_ENTRY = 24;
    private static final byte[] ANY = {};

    @SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
    private record Listed(
            byte[] key, long fingerprint, int size, long version, long expiresAtMillis, String mediaType) {}

    private final Backend backend;
    private final HttpExchange exchange;
    private final Slice prefix;
    private final String contained;
    private final long limit;
    private final boolean details;

    private final List<Listed> page = new ArrayList<>();
    private final List<Listed> step = new ArrayList<>();
    private @Nullable PageCursor cursor;
    private long pageBytes;
    private long work;
    private long damaged;
    private int visits;

    /** Checks the parameters. */
    Listing(Backend backend, HttpExchange exchange, Query query) {
        this.backend = backend;
        this.exchange = exchange;
        prefix = Slice.of(requireNonNullElse(query.bytes("prefix"), ANY));
        contained = new String(requireNonNullElse(query.bytes("contains"), ANY), ISO_8859_1);
        limit = "".equals(query.text("limit"))
                ? DEFAULT_LIMIT
                : Math.min(MAX_LIMIT, query.positive("limit", Integer.MAX_VALUE, DEFAULT_LIMIT));
        details = query.flag("details");
        cursor = PageCursor.parse(query.text("cursor"));
    }

    void start() {
        exchange.await(backend.read(this::visit), foundBytes -> {
            exchange.connection().hold(foundBytes * JsonBody.HEAP_BYTES_PER_BYTE);
            if (cursor != null && page.size() < limit && pageBytes < MAX_PAGE_BYTES && ++visits < MAX_VISITS) {
                start();
            } else {
                exchange.compute(
                        pageBytes,
                        () -> JsonBody.object(this::writePage),
                        body -> exchange.respond(200, JsonBody.MEDIA_TYPE, body));
            }
        });
    }

    /** Returns how many bytes it added to the page. */
    private long visit(ReadAccess access) {
        Entry entry = new Entry();
        long bytesBefore = pageBytes;
        work = 0;
        while (cursor != null
                && page.size() < limit
                && work < WORK_PER_VISIT
                && pageBytes - bytesBefore < MAX_FOUND_BYTES_PER_VISIT) {
            cursor = takeStep(access, entry, cursor);
        }
        damaged += entry.damagedSkipped();
        return pageBytes - bytesBefore;
    }

    /** Returns where to go on, or null at the end. */
    private @Nullable PageCursor takeStep(ReadAccess access, Entry entry, PageCursor from) {
        work += WORK_PER_STEP;
        step.clear();
        long end = access.scan(from.start(), 1, entry, this::consider);
        step.sort(comparingLong(Listed::fingerprint));
        for (Listed listed : step) {
            if (from.hasGivenOut(listed.fingerprint(), end)) {
                continue;
            }
            if (page.size() == limit) {
                return new PageCursor(from.start(), end, listed.fingerprint());
            }
            page.add(listed);
            pageBytes +=
                    BYTES_PER_ENTRY + listed.key().length + listed.mediaType().length();
        }
        return end == 0 ? null : PageCursor.before(end);
    }

    private void consider(Entry entry) {
        Slice key = entry.key();
        work += (long) key.length() + entry.valueLength();
        if (key.startsWith(prefix) && hasContained(key)) {
            byte[] bytes = key.toBytes();
            step.add(new Listed(
                    bytes,
                    PageCursor.fingerprint(bytes),
                    entry.valueLength(),
                    entry.version(),
                    entry.expiresAtMillis(),
                    details ? entry.mediaType().toString() : ""));
        }
    }

    private boolean hasContained(Slice key) {
        return contained.isEmpty()
                || new String(key.array(), key.offset(), key.length(), ISO_8859_1).contains(contained);
    }

    private void writePage(JsonGenerator json) throws IOException {
        json.writeArrayFieldStart("entries");
        for (Listed listed : page) {
            json.writeStartObject();
            Json.writeBytesField(json, "key", listed.key());
            if (details) {
                json.writeNumberField("size", listed.size());
                json.writeStringField("etag", EntityTags.of(listed.version()));
                JsonEntry.writeAttributes(json, listed.expiresAtMillis(), listed.mediaType());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
        if (cursor != null) {
            json.writeStringField("cursor", cursor.toText());
        }
        if (damaged > 0) {
            json.writeNumberField("damaged", damaged);
        }
    }
}
