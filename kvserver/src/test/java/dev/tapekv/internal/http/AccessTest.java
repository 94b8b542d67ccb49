package dev.tapekv.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.feed.Feed;
import dev.tapekv.internal.http.routes.Route;
import dev.tapekv.internal.http.routes.Routes;
import dev.tapekv.internal.procedure.ProcedureRunner;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RawHttp.Response;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class AccessTest extends HttpFixture {
    private static final String PASSWORD = "sé: cret";
    private static final byte[] DELETING_BATCH = "{\"operations\":[{\"op\":\"delete\",\"key\":\"k\"}]}".getBytes(UTF_8);

    @Test
    void withoutThePasswordOnlyHealthAndTheConsolesFilesAnswer() {
        http.put("/kv/k", "classified");
        restart(new StoreOptions(), new ServerOptions().password(new Password(PASSWORD.getBytes(UTF_8))));

        for (String attempt : List.of(
                "Accept: */*",
                "Authorization: ",
                "Authorization: Bearer",
                "Authorization: Bearer wrong",
                "Authorization: Basic !!",
                basic(PASSWORD + ":"),
                basic("user:" + PASSWORD + "x"))) {
            for (Route route : routes()) {
                Response response = tryOn(route, attempt);
                if (route.path().equals("/health")) {
                    assertThat(response.text()).isEqualTo("{\"status\":\"ok\"}\n");
                } else if (route.path().equals("/")) {
                    assertThat(response.text()).contains("Sign in");
                } else {
                    assertThat(response.problem())
                            .as("%s with %s", route, attempt)
                            .startsWith("401");
                    assertThat(response.header("WWW-Authenticate")).contains("Basic", "Bearer");
                }
            }
        }
        for (String detour : List.of(
                "/health/../kv/k",
                "/health;/kv/k",
                "//kv/k",
                "/%6bv/k",
                "/kv/k?/health",
                "/console/../kv/k",
                "/console/../openapi.json")) {
            assertThat(http.get(detour).status()).as(detour).isEqualTo(401);
        }
        assertThat(http.get("/console/main.js").status()).isEqualTo(200);
        assertThat(http.call("HEAD", "/kv/k").status()).isEqualTo(401);

        String bearer = "Authorization: bearer " + new String(PASSWORD.getBytes(UTF_8), ISO_8859_1);
        assertThat(http.get("/kv/k", bearer, "Host: kv.example.com").text()).isEqualTo("classified");
        assertThat(http.get("/kv/k", basic("anyone:" + PASSWORD)).text()).isEqualTo("classified");
        assertThat(http.get("/kv/k").status())
                .as("the connection has not logged in")
                .isEqualTo(401);
    }

    @Test
    void aForeignPageGetsNothingFromAnyRoute() {
        http.put("/kv/k", "classified");
        for (String sign : List.of(
                "Host: evil.example:8088",
                "Host: localhost.evil.example",
                "Host: 127.0.0.1.evil.example",
                "Host: evil.notlocalhost",
                "Host: evil.",
                "Origin: http://evil.example",
                "Origin: http://localhost:3000",
                "Origin: null",
                "Sec-Fetch-Site: cross-site",
                "Sec-Fetch-Site: same-site")) {
            for (Route route : routes()) {
                if (route.path().equals("/health") && sign.startsWith("Host:")) {
                    continue;
                }
                assertThat(tryOn(route, sign).problem())
                        .as("%s with %s", route, sign)
                        .startsWith("403");
            }
        }
        assertThat(http.get("/kv/k").text()).isEqualTo("classified");
    }

    @Test
    void aProbeMayUseAnyNameAndThatOpensNothingElse() {
        String host = "Host: tapekv.default.svc.cluster.local:8088";
        assertThat(http.get("/health", host).text()).isEqualTo("{\"status\":\"ok\"}\n");
        for (String path : List.of("/kv", "/metrics", "/health/../kv", "/health;/kv", "/kv?/health")) {
            assertThat(http.get(path, host).problem()).as(path).startsWith("403 Host");
        }
    }

    @Test
    void aPasswordMayHaveBlanksAnywhere() {
        String password = " \ttwo  spaces \t and\ttabs  ";
        restart(new StoreOptions(), new ServerOptions().password(new Password(password.getBytes(UTF_8))));
        String bearer = "Authorization: Bearer " + password;
        assertThat(http.get("/kv", bearer).status()).isEqualTo(200);
        assertThat(http.get("/kv", bearer, bearer).status()).isEqualTo(200);
        assertThat(http.get("/kv", basic(":" + password)).status()).isEqualTo(200);
        assertThat(http.get("/kv", "Authorization: Bearer twospaces and\ttabs").status())
                .isEqualTo(401);
        assertThat(http.get("/kv", basic(":two spaces and\ttabs")).status()).isEqualTo(401);

        restart(new StoreOptions(), new ServerOptions().password(new Password("  ".getBytes(UTF_8))));
        assertThat(http.get("/kv", "Authorization: Bearer  ").status()).isEqualTo(401);
        assertThat(http.get("/kv", basic(":  ")).status()).isEqualTo(200);
    }

    @Test
    void itsOwnPagesAndFollowedLinksAreLetIn() {
        for (String host : List.of("LOCALHOST", "tape_kv-1:8088", "kv.localhost:1", "127.0.0.1:8088", "[::1]:8088")) {
            assertThat(http.get("/kv", "Host: " + host, "Origin: http://" + host, "Sec-Fetch-Site: same-origin")
                            .status())
                    .isEqualTo(200);
        }
        assertThat(http.get("/", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document")
                        .text())
                .contains("<title>TapeKV");
    }

    @Test
    void theDescriptionListsExactlyTheRoutes() {
        List<String> described = new ArrayList<>(List.of("get /console/{file}"));
        http.get("/openapi.json")
                .json()
                .get("paths")
                .properties()
                .forEach(path -> path.getValue()
                        .fieldNames()
                        .forEachRemaining(method -> described.add(method + " " + path.getKey())));
        described.removeIf(operation -> operation.startsWith("head "));
        assertThat(routes())
                .map(route -> route.method().toString().toLowerCase(Locale.ROOT) + " " + route.path())
                .containsExactlyInAnyOrderElementsOf(described);
    }

    private List<Route> routes() {
        return Routes.all(
                server.actor(),
                new Feed(server.actor(), server.actor()),
                new ProcedureRunner(Procedures.NONE, server.actor()),
                server.server().metrics(),
                () -> false,
                null);
    }

    private Response tryOn(Route route, String header) {
        String target = route.path().equals("/kv") ? "/kv?key=k" : route.path().replaceAll("\\{.*}", "k");
        return http.call(route.method().toString(), target, DELETING_BATCH, header);
    }

    private static String basic(String pair) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }
}
