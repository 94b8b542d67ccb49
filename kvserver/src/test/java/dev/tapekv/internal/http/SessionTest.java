package dev.tapekv.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RawHttp.Response;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SessionTest extends HttpFixture {
    private static final String BEARER = "Authorization: Bearer secret";

    @Test
    void aTokenStandsInForThePasswordUntilThatChanges() {
        restartWith("secret");
        long earliestEnd = System.currentTimeMillis() + Duration.ofHours(12).toMillis();
        Response signedIn = http.call("POST", "/session", BEARER);
        assertThat(signedIn.header("Cache-Control")).isEqualTo("no-store");
        assertThat(signedIn.json().get("expires_at").asLong()).isBetween(earliestEnd, earliestEnd + 60_000);
        String session = session(signedIn.json().get("token").asText());
        assertThat(http.put("/kv/k", "v", session).status()).isEqualTo(201);

        restartWith("secret");
        assertThat(http.get("/kv/k", session).text()).isEqualTo("v");
        restartWith("another");
        assertThat(http.get("/kv/k", session).problem()).startsWith("401 the session has ended");
    }

    @Test
    void aTokenThatHasExpiredOrBeenAlteredIsRefusedEvenBesideThePassword() {
        restartWith("secret");
        long now = System.currentTimeMillis();
        String expired = password("secret").sessionTokens().issue(now - 1);
        String prolonged = expired.replaceFirst("\\d+", Long.toString(now + 60_000));
        for (String token : List.of(expired, prolonged, "none", "secret", ".", "9".repeat(30) + "." + "0".repeat(64))) {
            Response refused = http.get("/kv", session(token), BEARER);
            assertThat(refused.status()).as(token).isEqualTo(401);
            assertThat(refused.header("WWW-Authenticate"))
                    .as("Basic would open the browser's own dialog")
                    .isEqualTo("Bearer realm=\"TapeKV\"");
        }
    }

    @Test
    void onlyThePasswordGetsAToken() {
        assertThat(http.call("POST", "/session").problem()).startsWith("409 this server has no password");
        assertThat(http.get("/kv", session("none")).status()).isEqualTo(200);

        restartWith("secret");
        String token = http.call("POST", "/session", BEARER).json().get("token").asText();
        assertThat(http.call("POST", "/session", session(token)).status()).isEqualTo(401);
        assertThat(http.call("POST", "/session", "Authorization: Bearer " + token)
                        .status())
                .isEqualTo(401);
        assertThat(http.call("POST", "/session", session("none"), BEARER).status())
                .isEqualTo(200);
    }

    private void restartWith(String secret) {
        restart(new StoreOptions(), new ServerOptions().password(password(secret)));
    }

    private static Password password(String secret) {
        return new Password(secret.getBytes(UTF_8));
    }

    private static String session(String token) {
        return "TapeKV-Session: " + token;
    }
}
