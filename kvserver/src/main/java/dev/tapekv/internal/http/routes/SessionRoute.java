package dev.tapekv.internal.http.routes;

import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.config.SessionTokens;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.http.exchange.Query;
import io.undertow.util.Headers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code POST /session}. A request that has come this far has shown the password, and gets a token for it. */
record SessionRoute(@Nullable Password password) {
    void post(HttpExchange exchange) {
        Query.of(exchange, List.of());
        if (password == null) {
            throw new Problem(409, "this server has no password, so there is nothing to sign in to");
        }
        long expiresAtMillis = System.currentTimeMillis() + SessionTokens.LIFETIME.toMillis();
        String token = password.sessionTokens().issue(expiresAtMillis);
        exchange.setHeader(Headers.CACHE_CONTROL, "no-store");
        exchange.respondJson(0, json -> {
            json.writeStringField("token", token);
            json.writeNumberField("expires_at", expiresAtMillis);
        });
    }
}
