package dev.tapekv.internal.http.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.Procedure;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.exchange.Query;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.procedure.ProcedureRunner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code POST /procedures/{name}}. The arguments are each {@code arg} of the query, and then the body, if any. */
record ProcedureRoute(ProcedureRunner runner) {
    private static final String PREFIX = "/procedures/";

    void post(HttpExchange exchange) {
        String name = new String(Query.percentDecode(exchange.path(), PREFIX.length()), UTF_8);
        boolean scanning = runner.procedures().get(name) instanceof Procedure.Scanning;
        Query query = Query.of(exchange, scanning ? List.of(Query.REPEATABLE, "cursor") : List.of(Query.REPEATABLE));
        ScanCursor cursor = parseCursor(query.text("cursor"));
        exchange.readBody(Limits::checkValue, body -> {
            List<byte[]> given = new ArrayList<>(query.repeated());
            if (body.length > 0) {
                given.add(body);
            }
            List<byte[]> arguments = List.copyOf(given);
            if (scanning) {
                exchange.await(runner.matchSlice(name, cursor, arguments), slice -> respond(exchange, slice));
            } else {
                exchange.await(runner.call(name, arguments), result -> respondWithResult(exchange, result));
            }
        });
    }

    private static void respondWithResult(HttpExchange exchange, byte @Nullable [] result) {
        if (result == null) {
            exchange.respond(204);
            return;
        }
        try {
            exchange.connection().hold(result.length);
        } catch (Problem noRoom) {
            exchange.connection().drop(); // The procedure has run, and a 503 would invite running it again.
            return;
        }
        exchange.respond(200, "application/octet-stream", result);
    }

    private static void respond(HttpExchange exchange, Matches slice) {
        long bytes = slice.values().stream().mapToLong(match -> match.length).sum();
        exchange.connection().hold(bytes);
        exchange.respondJson(bytes, json -> write(json, slice));
    }

    private static void write(JsonGenerator json, Matches slice) throws IOException {
        json.writeArrayFieldStart("matches");
        for (byte[] match : slice.values()) {
            json.writeStartObject();
            Json.writeBytesField(json, "value", match);
            json.writeEndObject();
        }
        json.writeEndArray();
        ScanCursor next = slice.next();
        if (next != null) {
            byte[] key = next.fromKey();
            json.writeStringField("cursor", key == null ? Long.toString(next.unordered()) : PageCursor.encode(key));
        }
    }

    private static ScanCursor parseCursor(@Nullable String text) {
        if (text == null || text.isEmpty()) {
            return ScanCursor.START;
        }
        // An integer is from a caller that began with 0, or at an older server.
        return text.matches("[0-9]{1,16}")
                ? ScanCursor.unorderedAt(Long.parseLong(text))
                : ScanCursor.at(PageCursor.decode(text));
    }
}
