package dev.tapekv.internal.http.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.JsonBody;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.metrics.Metrics;
import dev.tapekv.internal.operation.Backend;
import io.undertow.util.Headers;
import java.util.concurrent.CompletableFuture;

/** {@code /health} and {@code /metrics}. */
final class StatusRoutes {
    private final Backend backend;
    private final Metrics metrics;

    StatusRoutes(Backend backend, Metrics metrics) {
        this.backend = backend;
        this.metrics = metrics;
    }

    /** Ready means that a read would be answered now, so it makes one. */
    void health(HttpExchange exchange) {
        exchange.setHeader(Headers.CACHE_CONTROL, "no-store");
        CompletableFuture<String> ready = backend.read(access -> "ok").exceptionally(failure -> {
            throw Problem.of(failure).with(backend.standing());
        });
        exchange.await(
                ready,
                status -> exchange.respond(200, JsonBody.MEDIA_TYPE, JsonBody.object(json -> {
                    json.writeStringField("status", status);
                    JsonBody.writeFields(json, backend.standing());
                })));
    }

    /** Answers without the actor, so that it can tell when that is behind. */
    void metrics(HttpExchange exchange) {
        exchange.setHeader(Headers.CACHE_CONTROL, "no-store");
        byte[] text = metrics.report().toPrometheus().getBytes(UTF_8);
        exchange.respond(200, "text/plain; version=0.0.4; charset=utf-8", text);
    }
}
