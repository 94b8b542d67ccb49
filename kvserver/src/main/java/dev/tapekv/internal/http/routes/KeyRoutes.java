package dev.tapekv.internal.http.routes;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.http.exchange.BodyWriter;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.exchange.Query;
import dev.tapekv.internal.http.routes.GetBatcher.Found;
import dev.tapekv.internal.json.EntryFields;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.operation.RangeDelete;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.xnio.XnioIoThread;

/** GET, HEAD, PUT and DELETE of one key, named by the rest of the path or by {@code ?key=}, and of a range of keys. */
final class KeyRoutes {
    static final long MAX_TTL_SECONDS = 1_000_000_000_000L;

    private static final String PREFIX = "/kv/";
    private static final String UNTYPED = "application/octet-stream";
    private static final HttpString EXPIRES_AT = new HttpString("Expires-At");
    private static final HttpString RESOURCE_POLICY = new HttpString("Cross-Origin-Resource-Policy");

    private final Backend backend;
    private final ThreadLocal<GetBatcher> getBatchers;
    private final ThreadLocal<WriteBatcher> writeBatchers;

    KeyRoutes(Backend backend) {
        this.backend = backend;
        this.getBatchers = ThreadLocal.withInitial(() -> new GetBatcher(backend, XnioIoThread.requireCurrentThread()));
        this.writeBatchers =
                ThreadLocal.withInitial(() -> new WriteBatcher(backend, XnioIoThread.requireCurrentThread()));
    }

    void get(HttpExchange exchange) {
        find(exchange, keyOf(exchange, Query.of(exchange, List.of())));
    }

    void getOrList(HttpExchange exchange) {
        Query query = Query.of(exchange, Listing.PARAMETERS);
        Listing listing = new Listing(backend, exchange, query);
        if (query.bytes("key") == null) {
            listing.start();
        } else {
            find(exchange, keyOf(exchange, query));
        }
    }

    void put(HttpExchange exchange) {
        Query query = Query.of(exchange, hasKeyInPath(exchange) ? List.of("ttl") : List.of("key", "ttl"));
        byte[] key = keyOf(exchange, query);
        long ttlMillis = SECONDS.toMillis(query.positive("ttl", MAX_TTL_SECONDS, 0));
        long expiresAtMillis = expiryOf(exchange);
        String mediaType = mediaTypeOf(exchange);
        if (exchange.header(Headers.CONTENT_RANGE) != null) {
            throw new Problem(400, "Content-Range is not supported: a PUT replaces the whole value");
        }
        exchange.readBody(Limits::checkValue, value -> {
            Operation put = Operation.put(key, value).withMediaType(mediaType);
            write(exchange, ttlMillis == 0 ? put.withExpiryAt(expiresAtMillis) : put.withTtl(ttlMillis), outcome -> {
                // If the expiry has passed, the version is 0, whose tag matches nothing.
                exchange.setHeader(Headers.ETAG, EntityTags.of(outcome.version()));
                if (outcome.expiresAtMillis() != 0) {
                    exchange.setHeader(EXPIRES_AT, Long.toString(outcome.expiresAtMillis()));
                }
                exchange.respond(outcome.existed() ? 204 : 201);
            });
        });
    }

    void delete(HttpExchange exchange) {
        Query query = Query.of(exchange, hasKeyInPath(exchange) ? List.of() : List.of("key", "prefix"));
        byte[] prefix = query.bytes("prefix");
        if (prefix != null) {
            deleteByPrefix(exchange, query, prefix);
            return;
        }
        write(exchange, Operation.of(Operation.Kind.DELETE, keyOf(exchange, query)), outcome -> {
            if (!outcome.existed()) {
                throw noSuchKey();
            }
            exchange.respond(204);
        });
    }

    private void deleteByPrefix(HttpExchange exchange, Query query, byte[] prefix) {
        if (query.bytes("key") != null) {
            throw new Problem(400, "give key or prefix, not both");
        }
        if (prefix.length == 0) {
            throw new Problem(400, "the prefix is empty, which would delete every key");
        }
        if (exchange.listHeader(Headers.IF_MATCH) != null || exchange.listHeader(Headers.IF_NONE_MATCH) != null) {
            throw new Problem(400, "If-Match and If-None-Match are conditions on one key, and not on a prefix");
        }
        exchange.await(
                RangeDelete.run(backend, KeyRange.startingWith(prefix)),
                deleted -> exchange.respondJson(0, json -> json.writeNumberField("deleted", deleted)));
    }

    private void find(HttpExchange exchange, byte[] key) {
        boolean withValue = !exchange.method().equals(Methods.HEAD);
        getBatchers.get().find(exchange, key, withValue, found -> answer(exchange, found));
    }

    private static void answer(HttpExchange exchange, @Nullable Found found) {
        exchange.connection().traffic().lookups().count(found != null);
        if (found == null) {
            throw noSuchKey();
        }
        String ifMatch = exchange.listHeader(Headers.IF_MATCH);
        if (ifMatch != null && !EntityTags.matches(ifMatch, found.version(), false)) {
            throw conditionFailed(Headers.IF_MATCH);
        }
        exchange.setHeader(Headers.ETAG, EntityTags.of(found.version()));
        if (found.expiresAtMillis() != 0) {
            exchange.setHeader(EXPIRES_AT, Long.toString(found.expiresAtMillis()));
        }
        String ifNoneMatch = exchange.listHeader(Headers.IF_NONE_MATCH);
        if (ifNoneMatch != null && EntityTags.matches(ifNoneMatch, found.version(), true)) {
            exchange.respond(304);
        } else {
            sendValue(exchange, found);
        }
    }

    private static void sendValue(HttpExchange exchange, Found found) {
        int status = describeRange(exchange, found);
        exchange.setHeader(Headers.CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'");
        exchange.setHeader(RESOURCE_POLICY, "same-origin");
        // The Java API can store any text as a media type, line breaks included.
        String stored = found.mediaType();
        String mediaType = stored.isEmpty() || !EntryFields.isMediaType(stored) ? UNTYPED : stored;
        if (found.copy() != null) {
            exchange.connection().hold(found.copy().length);
            exchange.respond(status, mediaType, found.copy());
            return;
        }
        exchange.setHeader(Headers.CONTENT_TYPE, mediaType);
        if (found.pin() != null) {
            exchange.undertow().setStatusCode(status);
            BodyWriter.send(exchange, found.pin().length(), found.pin()::read);
        } else {
            exchange.undertow().setResponseContentLength(found.length());
            exchange.respond(200);
        }
    }

    /** Returns the status. A small GET is spared the header that offers ranges. */
    private static int describeRange(HttpExchange exchange, Found found) {
        RangeHeader.Span span = found.span();
        if (span != null || found.copy() == null) {
            exchange.setHeader(Headers.ACCEPT_RANGES, "bytes");
        }
        if (span == null) {
            return 200;
        }
        String bytes = span.length() == 0 ? "*" : span.from() + "-" + (span.to() - 1);
        exchange.setHeader(Headers.CONTENT_RANGE, "bytes " + bytes + "/" + found.length());
        if (span.length() == 0) {
            throw new Problem(416, "the value has " + found.length() + " bytes, and none of them is in the range");
        }
        return 206;
    }

    private void write(HttpExchange exchange, Operation operation, Consumer<Outcome> next) {
        Condition ifMatch = EntityTags.ifMatch(exchange.listHeader(Headers.IF_MATCH));
        Condition ifNoneMatch = EntityTags.ifNoneMatch(exchange.listHeader(Headers.IF_NONE_MATCH));
        if (ifMatch.equals(Condition.NONE) && ifNoneMatch.equals(Condition.NONE)) {
            writeBatchers.get().apply(exchange, operation, next);
        } else {
            writeIf(exchange, operation, ifMatch, ifNoneMatch, next);
        }
    }

    /** An operation has one condition, so with both headers a look at the key goes first and carries If-Match. */
    private void writeIf(
            HttpExchange exchange,
            Operation operation,
            Condition ifMatch,
            Condition ifNoneMatch,
            Consumer<Outcome> next) {
        boolean hasIfMatch = !ifMatch.equals(Condition.NONE);
        List<Operation> operations = hasIfMatch && !ifNoneMatch.equals(Condition.NONE)
                ? List.of(
                        Operation.of(Operation.Kind.HEAD, operation.key()).onlyIf(ifMatch),
                        operation.onlyIf(ifNoneMatch))
                : List.of(operation.onlyIf(hasIfMatch ? ifMatch : ifNoneMatch));
        exchange.await(backend.apply(operations), result -> {
            if (!result.isApplied()) {
                throw conditionFailed(
                        hasIfMatch && result.failedIndex() == 0 ? Headers.IF_MATCH : Headers.IF_NONE_MATCH);
            }
            next.accept(result.outcomes().get(operations.size() - 1));
        });
    }

    private static boolean hasKeyInPath(HttpExchange exchange) {
        return exchange.path().startsWith(PREFIX);
    }

    private static byte[] keyOf(HttpExchange exchange, Query query) {
        byte[] key =
                hasKeyInPath(exchange) ? Query.percentDecode(exchange.path(), PREFIX.length()) : query.bytes("key");
        if (key == null) {
            throw new Problem(400, "name the key, as /kv/KEY or /kv?key=KEY");
        }
        Limits.checkKey(key.length);
        return key;
    }

    private static long expiryOf(HttpExchange exchange) {
        String millis = exchange.header(EXPIRES_AT);
        if (millis == null) {
            return 0;
        }
        if (!millis.matches("[1-9][0-9]{0,18}")) {
            throw new Problem(400, "Expires-At must be milliseconds since 1970, not " + Json.quote(millis));
        }
        long parsed = Long.parseUnsignedLong(millis);
        return parsed < 0 ? Long.MAX_VALUE : parsed;
    }

    private static String mediaTypeOf(HttpExchange exchange) {
        String mediaType = exchange.header(Headers.CONTENT_TYPE);
        if (mediaType == null) {
            return "";
        }
        if (!EntryFields.isMediaType(mediaType)) {
            throw new Problem(400, "Content-Type must be at most 255 characters of printable ASCII");
        }
        return mediaType;
    }

    static Problem noSuchKey() {
        return new Problem(404, "there is no such key");
    }

    private static Problem conditionFailed(HttpString header) {
        return new Problem(412, "the key does not meet the condition in " + header);
    }
}
