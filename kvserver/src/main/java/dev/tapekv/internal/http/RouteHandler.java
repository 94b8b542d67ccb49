package dev.tapekv.internal.http;

import static java.util.stream.Collectors.joining;

import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.routes.Route;
import dev.tapekv.internal.json.Json;
import io.undertow.server.HttpHandler;
import io.undertow.server.HttpServerExchange;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import io.undertow.util.SameThreadExecutor;
import java.util.List;

/** Starts a {@link HttpExchange} for each request, and takes it past the {@link RequestGuard} to its {@link Route}. */
final class RouteHandler implements HttpHandler {
    private final RequestGuard gatekeeper;
    private final List<Route> routes;

    RouteHandler(RequestGuard gatekeeper, List<Route> routes) {
        this.gatekeeper = gatekeeper;
        this.routes = routes;
    }

    @Override
    public void handleRequest(HttpServerExchange exchange) {
        HttpExchange call = new HttpExchange(exchange);
        // Dispatched, the exchange stays open until the call ends it.
        exchange.dispatch(SameThreadExecutor.INSTANCE, () -> call.step(() -> route(call)));
    }

    private void route(HttpExchange call) {
        HttpServerExchange exchange = call.exchange();
        call.setHeader(Headers.X_CONTENT_TYPE_OPTIONS, "nosniff");
        String path = call.path();
        if (!call.connection()
                .holdHead((long) path.length() + exchange.getQueryString().length())) {
            exchange.setPersistent(false); // The parser would keep its grown buffers for as long as the connection.
        }
        if (exchange.isHttp10() && exchange.isPersistent()) {
            call.setHeader(Headers.CONNECTION, "keep-alive"); // HTTP/1.1 needs no telling.
        }
        gatekeeper.admit(call);
        HttpString method = exchange.getRequestMethod();
        for (Route route : routes) {
            if (route.matchesMethod(method) && route.matchesPath(path)) {
                route.handler().accept(call);
                return;
            }
        }
        throw noRoute(call, path);
    }

    private Problem noRoute(HttpExchange call, String path) {
        String allowed = routes.stream()
                .filter(route -> route.matchesPath(path))
                .map(route -> route.method().equals(Methods.GET)
                        ? "GET, HEAD"
                        : route.method().toString())
                .collect(joining(", "));
        if (allowed.isEmpty()) {
            return new Problem(404, "nothing is at " + Json.quote(path) + "; keys are under /kv/");
        }
        call.setHeader(Headers.ALLOW, allowed);
        return new Problem(405, "this path takes " + allowed);
    }
}
