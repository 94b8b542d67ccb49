package dev.tapekv.internal.http.routes;

import static io.undertow.util.Methods.DELETE;
import static io.undertow.util.Methods.GET;
import static io.undertow.util.Methods.POST;
import static io.undertow.util.Methods.PUT;

import dev.tapekv.internal.feed.Feed;
import dev.tapekv.internal.metrics.Metrics;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.procedure.ProcedureRunner;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The table of routes. Tests hold it against {@code openapi.json}, and walk it without the password. */
public final class Routes {
    /** The one path that needs no password. */
    public static final String HEALTH = "/health";

    private Routes() {}

    public static List<Route> all(
            Backend backend, Feed feed, ProcedureRunner procedures, Metrics metrics, BooleanSupplier storeFailed) {
        KeyRoutes keys = new KeyRoutes(backend);
        StatusRoutes status = new StatusRoutes(backend, metrics, storeFailed);
        return List.of(
                new Route(GET, "/kv/{key}", keys::get),
                new Route(PUT, "/kv/{key}", keys::put),
                new Route(DELETE, "/kv/{key}", keys::delete),
                new Route(GET, "/kv", keys::getOrList),
                new Route(PUT, "/kv", keys::put),
                new Route(DELETE, "/kv", keys::delete),
                new Route(GET, "/watch", new WatchRoute(feed)::get),
                new Route(POST, "/batch", new BatchRoute(backend)::post),
                new Route(POST, "/procedures/{name}", new ProcedureRoute(procedures)::post),
                new Route(GET, HEALTH, status::health),
                new Route(GET, "/metrics", status::metrics),
                new Route(GET, "/openapi.json", Assets::openApi),
                new Route(GET, "/", Assets::console),
                new Route(GET, "/console/{file}", Assets::consoleFile));
    }
}
