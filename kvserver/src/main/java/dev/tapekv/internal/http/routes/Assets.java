package dev.tapekv.internal.http.routes;

import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.JsonBody;
import dev.tapekv.internal.http.exchange.Problem;
import io.undertow.util.Headers;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files that ship in the jar: the console and the API's description. */
final class Assets {
    /**
     * Nothing inline and nothing foreign. Trusted Types make it an error to treat a string as markup. A preview is a
     * {@code data:} image, which has no origin, runs no script and loads nothing.
     */
    private static final String CONSOLE_POLICY = "default-src 'none'; script-src 'self'; style-src 'self';"
            + " connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none';"
            + " frame-ancestors 'none'; require-trusted-types-for 'script'";

    private static final Pattern CONSOLE_FILE = Pattern.compile("/(console/[a-z-]+\\.(js|css|svg))");
    private static final Map<String, String> MEDIA_TYPES = Map.of(
            "js", "text/javascript; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "svg", "image/svg+xml");

    private static final Map<String, byte[]> LOADED = new ConcurrentHashMap<>();

    private Assets() {}

    static boolean isConsoleFile(String path) {
        return path.equals("/")
                || (path.startsWith("/console/") && CONSOLE_FILE.matcher(path).matches());
    }

    static void openApi(HttpExchange exchange) {
        send(exchange, "openapi.json", JsonBody.MEDIA_TYPE);
    }

    static void console(HttpExchange exchange) {
        exchange.setHeader(Headers.CONTENT_SECURITY_POLICY, CONSOLE_POLICY);
        send(exchange, "console/index.html", "text/html; charset=utf-8");
    }

    static void consoleFile(HttpExchange exchange) {
        Matcher file = CONSOLE_FILE.matcher(exchange.path());
        if (!file.matches()) {
            throw noSuchFile();
        }
        send(exchange, file.group(1), MEDIA_TYPES.getOrDefault(file.group(2), "text/plain"));
    }

    private static void send(HttpExchange exchange, String name, String mediaType) {
        byte[] content = LOADED.computeIfAbsent(name, Assets::load);
        if (content == null) {
            throw noSuchFile();
        }
        exchange.respond(200, mediaType, content);
    }

    private static byte @Nullable [] load(String name) {
        try (InputStream in = Assets.class.getResourceAsStream(name)) {
            return in == null ? null : in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Problem noSuchFile() {
        return new Problem(404, "the console has no such file");
    }
}
