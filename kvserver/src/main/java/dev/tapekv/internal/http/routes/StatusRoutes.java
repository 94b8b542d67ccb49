package dev.tapekv.internal.http.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.JsonBody;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.metrics.Metrics;
import dev.tapekv.internal.operation.Backend;
import io.undertow.util.Headers;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** {@code /health} and {@code /metrics}. */
record StatusRoutes(Backend backend, Metrics metrics, BooleanSupplier storeFailed) {
    /** Ready means that the store has not failed, and that a read would be answered now, so it makes one. */
    void health(HttpExchange exchange) {
        exchange.setHeader(Headers.CACHE_CONTROL, "no-store");
        if (storeFailed.getAsBoolean()) {
            // The cause may name files, and this route has no password.
            throw new Problem(
                            503, "the store has failed, and refuses writes until a restart; the server's log says why")
                    .with(backend.memberStatus());
        }
        CompletableFuture<String> ready = backend.read(access -> "ok").exceptionally(failure -> {
            throw Problem.of(failure).with(backend.memberStatus());
        });
        exchange.await(
                ready,
                status -> exchange.respond(200, JsonBody.MEDIA_TYPE, JsonBody.object(json -> {
                    json.writeStringField("status", status);
                    JsonBody.writeFields(json, backend.memberStatus());
                })));
    }

    /** Answers without the actor, so that it can tell when that is behind. */
    void metrics(HttpExchange exchange) {
        exchange.setHeader(Headers.CACHE_CONTROL, "no-store");
        byte[] text = metrics.report().toPrometheus().getBytes(UTF_8);
        exchange.respond(200, "text/plain; version=0.0.4; charset=utf-8", text);
    }
}
