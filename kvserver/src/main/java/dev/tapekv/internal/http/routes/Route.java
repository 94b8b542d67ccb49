package dev.tapekv.internal.http.routes;

import dev.tapekv.internal.http.exchange.HttpExchange;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import java.util.function.Consumer;

/**
 * A method and a path as {@code openapi.json} spells it. A last segment in braces stands for all the rest of the path.
 * A GET route answers HEAD too.
 */
public record Route(HttpString method, String path, Consumer<HttpExchange> handler) {
    public boolean matchesPath(String requested) {
        int parameter = path.indexOf('{');
        return parameter < 0 ? path.equals(requested) : path.regionMatches(0, requested, 0, parameter);
    }

    public boolean matchesMethod(HttpString requested) {
        return method.equals(requested) || (method.equals(Methods.GET) && requested.equals(Methods.HEAD));
    }
}
