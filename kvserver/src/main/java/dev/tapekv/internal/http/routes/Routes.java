package dev.tapekv.internal.http.routes;

import static io.undertow.util.Methods.DELETE;
import static io.undertow.util.Methods.GET;
import static io.undertow.util.Methods.POST;
import static io.undertow.util.Methods.PUT;

import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.feed.Feed;
import dev.tapekv.internal.metrics.Metrics;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.procedure.ProcedureRunner;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The table of routes. Tests hold it against {@code openapi.json}, and walk it without the password. */
public final class Routes {
    /** Needs no password. */
    public static final String HEALTH = "/health";

    /** Needs the password itself, so that a session cannot prolong itself. */
    public static final String SESSION = "/session";

    private Routes() {}

    /** These hold no data and show the sign-in form, so they need no password. */
    public static boolean isConsoleFile(String path) {
        return Assets.isConsoleFile(path);
    }

    public static List<Route> all(
            Backend backend,
            Feed feed,
            ProcedureRunner procedures,
            Metrics metrics,
            BooleanSupplier storeFailed,
            @Nullable Password password) {
        KeyRoutes keys = new KeyRoutes(backend);
        StatusRoutes status = new StatusRoutes(backend, metrics, storeFailed);
        return List.of(
                new Route(GET, "/kv/{key}", keys::get),
                new Route(PUT, "/kv/{key}", keys::put),
                new Route(DELETE, "/kv/{key}", keys::delete),
                new Route(GET, "/kv", keys::getOrList),
                new Route(PUT, "/kv", keys::put),
                new Route(DELETE, "/kv", keys::delete),
                new Route(GET, "/elements", new ElementsRoute(backend)::get),
                new Route(GET, "/watch", new WatchRoute(feed)::get),
                new Route(POST, "/batch", new BatchRoute(backend)::post),
                new Route(POST, "/procedures/{name}", new ProcedureRoute(procedures)::post),
                new Route(POST, SESSION, new SessionRoute(password)::post),
                new Route(GET, HEALTH, status::health),
                new Route(GET, "/metrics", status::metrics),
                new Route(GET, "/openapi.json", Assets::openApi),
                new Route(GET, "/", Assets::console),
                new Route(GET, "/console/{file}", Assets::consoleFile));
    }
}
