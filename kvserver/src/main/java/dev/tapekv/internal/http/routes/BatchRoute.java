package dev.tapekv.internal.http.routes;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Operation.Kind;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.JsonBody;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.exchange.Query;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.WorkLimit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/** {@code POST /batch}. The memory for the answer is taken before anything is applied: afterwards 503 would be a lie. */
record BatchRoute(Backend backend) {
    /** Room for the largest value in base64. */
    private static final int MAX_BODY_BYTES = 96 << 20;

    /** Besides the body itself: a string as characters, twice, and then as bytes. */
    private static final int HEAP_BYTES_PER_PARSED_BYTE = 5;

    /** What a result takes in JSON besides its key and value, in bytes that are charged like those. */
    private static final int BYTES_PER_RESULT = 48;

    void post(HttpExchange exchange) {
        Query.of(exchange, List.of());
        exchange.readBody(BatchRoute::checkSize, body -> {
            exchange.connection().hold((long) HEAP_BYTES_PER_PARSED_BYTE * body.length);
            exchange.compute(body.length, () -> BatchRequest.parse(body), operations -> measure(exchange, operations));
        });
    }

    private static void checkSize(long bytes) {
        if (bytes > MAX_BODY_BYTES) {
            throw new Problem(413, "the batch is past the limit of 96 MiB");
        }
    }

    private void measure(HttpExchange exchange, List<Operation> operations) {
        long keyBytes = operations.stream()
                .mapToLong(operation -> BYTES_PER_RESULT + operation.key().length)
                .sum();
        if (operations.stream().anyMatch(operation -> operation.kind() == Kind.GET)) {
            exchange.await(
                    backend.read(access -> bytesRead(access, operations)),
                    valueBytes -> apply(exchange, operations, keyBytes + valueBytes));
        } else {
            apply(exchange, operations, keyBytes);
        }
    }

    /** An estimate, since others may write before the batch runs. The batch's own limit bounds how far off it can be. */
    private static long bytesRead(ReadAccess access, List<Operation> operations) {
        Entry entry = new Entry();
        Map<ByteBuffer, Integer> lengths = new HashMap<>();
        LongConsumer spend = new WorkLimit()::spend;
        long total = 0;
        for (Operation operation : operations) {
            ByteBuffer key = ByteBuffer.wrap(operation.key());
            if (operation.kind() == Kind.GET) {
                int length = lengths.computeIfAbsent(
                        key, unknown -> access.get(Slice.of(operation.key()), entry) ? entry.valueLength() : 0);
                spend.accept(length);
                total += length;
            } else if (operation.kind() != Kind.EXPIRE) {
                lengths.put(key, operation.value().length);
            }
        }
        return total;
    }

    private void apply(HttpExchange exchange, List<Operation> operations, long answerBytes) {
        exchange.connection().hold(answerBytes * JsonBody.HEAP_BYTES_PER_BYTE);
        exchange.await(backend.apply(operations), result -> {
            if (!result.isApplied()) {
                throw new Problem(412, "the key does not meet the condition, so nothing was changed")
                        .inOperation(result.failedIndex());
            }
            for (int i = 0; i < operations.size(); i++) {
                if (operations.get(i).kind() == Kind.GET) {
                    exchange.connection()
                            .traffic()
                            .lookups()
                            .count(result.outcomes().get(i).existed());
                }
            }
            exchange.compute(
                    answerBytes,
                    () -> JsonBody.object(json -> writeResults(json, operations, result)),
                    body -> exchange.respond(200, JsonBody.MEDIA_TYPE, body));
        });
    }

    private static void writeResults(JsonGenerator json, List<Operation> operations, BatchOutcome result)
            throws IOException {
        json.writeArrayFieldStart("results");
        for (int i = 0; i < operations.size(); i++) {
            Outcome outcome = result.outcomes().get(i);
            json.writeStartObject();
            json.writeNumberField("status", statusOf(operations.get(i).kind(), outcome));
            Json.writeBytesField(json, "key", operations.get(i).key());
            if (outcome.value() != null) {
                Json.writeBytesField(json, "value", outcome.value());
            }
            if (outcome.version() != 0 || operations.get(i).kind() == Kind.PUT) {
                json.writeStringField("etag", EntityTags.of(outcome.version()));
                Json.writeAttributes(json, outcome.expiresAtMillis(), outcome.mediaType());
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static int statusOf(Kind kind, Outcome outcome) {
        if (outcome.existed()) {
            return kind == Kind.GET ? 200 : 204;
        }
        return kind == Kind.PUT ? 201 : 404;
    }
}
