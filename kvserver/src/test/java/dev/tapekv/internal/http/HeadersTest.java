package dev.tapekv.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Procedure;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RawHttp.Response;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Headers that, if overlooked, would change a value or let a stale one be shown. */
class HeadersTest extends HttpFixture {
    @Test
    void anEncodedBodyIsRefusedOnEveryRoute() {
        Procedures any = Procedures.NONE.with("any", Procedure.atomic((store, arguments) -> null));
        restart(new StoreOptions(), new ServerOptions().procedures(any));
        String batch = "{'operations':[{'op':'put','key':'k','value':'v'}]}";
        for (String codings : List.of("gzip", "BR", "identity, gzip", "identity\r\nContent-Encoding: zstd")) {
            String header = "Content-Encoding: " + codings;
            for (Response response : List.of(
                    http.put("/kv/k", "v", header),
                    http.put("/kv?key=k", "v", header),
                    http.post("/batch", batch, header),
                    http.post("/procedures/any", "v", header))) {
                assertThat(response.problem()).startsWith("415 Content-Encoding");
                assertThat(response.header("Accept-Encoding")).isEqualTo("identity");
            }
        }
        assertThat(http.put("/kv/k", "v", "Content-Encoding: Identity").status())
                .isEqualTo(201);
        assertThat(http.put("/kv/k", "v", "Content-Encoding: UTF-8").status()).isEqualTo(204);
    }

    @Test
    void noCacheMayReuseAnAnswerWithoutAsking() {
        String tag = http.put("/kv/k", "v").header("ETag");
        http.call("PUT", "/kv/large", randomBytes(100_000));
        for (String target : List.of("/kv/k", "/kv?key=k", "/kv/large", "/kv/none", "/kv", "/", "/nowhere")) {
            for (String method : List.of("GET", "HEAD")) {
                assertThat(http.call(method, target).headers()).as(target).containsEntry("Cache-Control", "no-cache");
            }
        }
        assertThat(http.get("/kv/k", "If-None-Match: " + tag).headers()).containsEntry("Cache-Control", "no-cache");
        assertThat(http.get("/health").headers()).containsEntry("Cache-Control", "no-store");
    }

    @Test
    void aStarCountsWhereverItStandsInAList() {
        http.put("/kv/k", "first");
        for (String tags : List.of("*\r\nIf-None-Match: *", "*, *", "\"0\",*", "*,", "\r\nIf-None-Match: *")) {
            assertThat(http.put("/kv/k", "second", "If-None-Match: " + tags).status())
                    .as(tags)
                    .isEqualTo(412);
            assertThat(http.get("/kv/k", "If-None-Match: " + tags).status()).isEqualTo(304);
        }
        String batch = "{'operations':[{'op':'put','key':'k','value':'second','if_none_match':' * '}]}";
        assertThat(http.post("/batch", batch).status()).isEqualTo(412);
        assertThat(http.get("/kv/k", "If-Match: *", "If-Match: *").text()).isEqualTo("first");
        assertThat(http.call("DELETE", "/kv/k", "If-Match: *", "If-Match: *").status())
                .isEqualTo(204);
    }

    @Test
    void whatIsWithinQuotesIsOneTag() {
        String version = http.put("/kv/k", "first").header("ETag").replace("\"", "");
        assertThat(http.put("/kv/k", "second", "If-Match: \"a,*,b\"").status()).isEqualTo(412);
        assertThat(http.put("/kv/k", "second", "If-Match: \"a," + version + ",b\"")
                        .status())
                .isEqualTo(412);
    }

    @Test
    void aHeaderWithOneValueMayBeRepeatedButNotContradicted() {
        String type = "Content-Type: a/b";
        String expiry = "Expires-At: " + (START_MILLIS + 1);
        assertThat(http.put("/kv/k", "first", type, type, expiry, expiry).status())
                .isEqualTo(201);
        assertThat(http.put("/kv/k", "second", type, "Content-Type: c/d").problem())
                .startsWith("400 the header Content-Type is given twice");
        assertThat(http.put("/kv/k", "second", expiry, expiry + "0").problem())
                .startsWith("400 the header Expires-At is given twice");
        Response found = http.get("/kv/k");
        assertThat(found.text()).isEqualTo("first");
        assertThat(found.headers())
                .containsEntry("Content-Type", "a/b")
                .containsEntry("Expires-At", String.valueOf(START_MILLIS + 1));
    }
}
