package dev.tapekv.internal.http;

import static java.util.stream.Collectors.joining;

import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.exchange.UndertowExchange;
import dev.tapekv.internal.http.routes.Route;
import dev.tapekv.internal.json.Json;
import io.undertow.server.HttpHandler;
import io.undertow.server.HttpServerExchange;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import io.undertow.util.SameThreadExecutor;
import java.util.List;

/** Starts an {@link HttpExchange} for each request, and takes it past the {@link RequestGuard} to its {@link Route}. */
record RouteHandler(RequestGuard guard, List<Route> routes) implements HttpHandler {
    @Override
    public void handleRequest(HttpServerExchange undertow) {
        UndertowExchange exchange = new UndertowExchange(undertow);
        // Dispatched, the exchange stays open until its last step ends it.
        undertow.dispatch(
                SameThreadExecutor.INSTANCE,
                () -> exchange.step(() -> {
                    setCommonHeaders(exchange);
                    exchange.accountForHead();
                    route(exchange);
                }));
    }

    void handlePlain(HttpExchange exchange) {
        exchange.step(() -> {
            setCommonHeaders(exchange);
            route(exchange);
        });
    }

    private static void setCommonHeaders(HttpExchange exchange) {
        exchange.setHeader(Headers.X_CONTENT_TYPE_OPTIONS, "nosniff");
        if (exchange.method().equals(Methods.GET) || exchange.method().equals(Methods.HEAD)) {
            // Unless told, a cache may guess how long an answer holds, a 404 too.
            exchange.setHeader(Headers.CACHE_CONTROL, "no-cache");
        }
    }

    private void route(HttpExchange exchange) {
        HttpString method = exchange.method();
        String path = exchange.path();
        guard.admit(exchange);
        for (Route route : routes) {
            if (route.matchesMethod(method) && route.matchesPath(path)) {
                route.handler().accept(exchange);
                return;
            }
        }
        throw noRoute(exchange, path);
    }

    private Problem noRoute(HttpExchange exchange, String path) {
        String allowed = routes.stream()
                .filter(route -> route.matchesPath(path))
                .map(route -> route.method().equals(Methods.GET)
                        ? "GET, HEAD"
                        : route.method().toString())
                .collect(joining(", "));
        if (allowed.isEmpty()) {
            return new Problem(404, "nothing is at " + Json.quote(path) + "; keys are under /kv/");
        }
        exchange.setHeader(Headers.ALLOW, allowed);
        return new Problem(405, "this path takes " + allowed);
    }
}
