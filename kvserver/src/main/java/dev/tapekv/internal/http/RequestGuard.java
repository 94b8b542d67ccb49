package dev.tapekv.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.HttpSettings;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.routes.Routes;
import dev.tapekv.internal.json.Json;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns away requests that lack the password, and those that a foreign web page makes a browser send. */
final class RequestGuard {
    private static final HttpString SEC_FETCH_SITE = new HttpString("Sec-Fetch-Site");
    private static final HttpString SEC_FETCH_DEST = new HttpString("Sec-Fetch-Dest");

    /** Not a cookie, which a browser would also send to every other port of the host. */
    private static final HttpString SESSION = new HttpString("TapeKV-Session");

    /** Names that no stranger's DNS can answer for. One without dots is how containers reach each other. */
    private static final String LOCAL_NAMES = "([a-z0-9.-]*\\.)?localhost\\.?|[a-z0-9_-]+|[0-9.]+|\\[[0-9a-f:.]+]";

    private final @Nullable Password password;
    private final Pattern ownHost;
    /** Saves matching the pattern for each request. Racy, and safe: it only ever holds a host that matched. */
    private String lastOwnHost = "localhost";

    RequestGuard(HttpSettings settings) {
        this.password = settings.password();
        String boundName = Pattern.quote(settings.address().getHostString());
        this.ownHost = Pattern.compile("(" + LOCAL_NAMES + "|" + boundName + ")(:[0-9]+)?", Pattern.CASE_INSENSITIVE);
    }

    void admit(HttpExchange exchange) {
        String host = exchange.header(Headers.HOST);
        checkOrigin(exchange, host);
        if (exchange.path().equals(Routes.HEALTH)) {
            return; // A probe knows no password, and may use any of a service's names. It learns nothing of the data.
        }
        if (password == null) {
            checkHost(host);
        } else if (!Routes.isConsoleFile(exchange.path())) {
            checkCredentials(exchange, password);
        }
    }

    /** With a session, only its token counts: a password that the browser remembers must not undo a sign-out. */
    private static void checkCredentials(HttpExchange exchange, Password password) {
        String token = exchange.header(SESSION);
        if (token == null || exchange.path().equals(Routes.SESSION)) {
            checkPassword(exchange, password);
        } else if (!password.sessionTokens().isValid(token, System.currentTimeMillis())) {
            throw unauthorized(exchange, "the session has ended, or the password has changed; sign in again");
        }
    }

    /** A challenge for Basic would make the browser put its own dialog over the console's form. */
    private static Problem unauthorized(HttpExchange exchange, String detail) {
        if (exchange.header(SESSION) == null) {
            exchange.addHeader(Headers.WWW_AUTHENTICATE, "Basic realm=\"TapeKV\", charset=\"UTF-8\"");
        }
        exchange.addHeader(Headers.WWW_AUTHENTICATE, "Bearer realm=\"TapeKV\"");
        return new Problem(401, detail);
    }

    /** A page can point its own name at this server, and then passes for same-origin. It cannot know a password. */
    private void checkHost(@Nullable String host) {
        if (host == null || host.equals(lastOwnHost)) {
            return;
        }
        if (!ownHost.matcher(host).matches()) {
            throw new Problem(
                    403,
                    "Host " + Json.quote(host) + " is not this machine; use localhost, an IP address or a name"
                            + " without dots, or give the server a password");
        }
        lastOwnHost = host;
    }

    private static void checkOrigin(HttpExchange exchange, @Nullable String host) {
        String origin = exchange.header(Headers.ORIGIN);
        // Either scheme, since a proxy in front may be the one that speaks TLS.
        if (origin != null
                && !origin.equalsIgnoreCase("http://" + host)
                && !origin.equalsIgnoreCase("https://" + host)) {
            throw new Problem(403, "Origin " + Json.quote(origin) + " is another site");
        }
        // A script or image tag sends no Origin. A link that the user follows shows its page nothing.
        String site = exchange.header(SEC_FETCH_SITE);
        if (site != null && !site.equals("same-origin") && !site.equals("none") && !isFollowedLink(exchange)) {
            throw new Problem(403, "another site's page may not load this");
        }
    }

    private static boolean isFollowedLink(HttpExchange exchange) {
        return exchange.method().equals(Methods.GET) && "document".equals(exchange.header(SEC_FETCH_DEST));
    }

    private static void checkPassword(HttpExchange exchange, Password password) {
        String[] words =
                requireNonNullElse(exchange.header(Headers.AUTHORIZATION), "").split(" ", 2);
        boolean bearer = words[0].equalsIgnoreCase("Bearer");
        byte[] offered = null;
        if (words.length == 2 && bearer) {
            offered = words[1].getBytes(ISO_8859_1); // Undertow made a character of each byte.
        } else if (words.length == 2 && words[0].equalsIgnoreCase("Basic")) {
            offered = basicPassword(words[1]);
        }
        if (offered == null || !(bearer ? password.matchesHeaderText(offered) : password.matches(offered))) {
            throw unauthorized(
                    exchange,
                    offered == null
                            ? "this server needs its password, as Authorization: Bearer PASSWORD or Basic"
                            : "the password is wrong");
        }
    }

    /** Any user name will do. */
    private static byte @Nullable [] basicPassword(String base64) {
        try {
            byte[] pair = Base64.getDecoder().decode(base64);
            int colon = new String(pair, ISO_8859_1).indexOf(':');
            return colon < 0 ? null : Arrays.copyOfRange(pair, colon + 1, pair.length);
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }
}
