package dev.tapekv.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tapekv.internal.testing.RespClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ElementsRouteTest extends HttpFixture {
    @Test
    void eachTypeHasItsOwnFields() {
        command("HSET", "h", "name", "Ada", new byte[] {-1}, new byte[] {-2});
        command("SADD", "s", "");
        command("ZADD", "z", "inf", "last", "1.5", "first");
        command("RPUSH", "l", "b", "a");
        command("XADD", "x", "5-1", "f", "1", "f", "2");
        command("PEXPIRE", "h", "1000");

        JsonNode hash = http.get("/elements?key=h").json();
        assertThat(hash.get("type").asText()).isEqualTo("hash");
        assertThat(hash.get("length").asInt()).isEqualTo(2);
        assertThat(hash.get("expires_at").asLong()).isEqualTo(START_MILLIS + 1000);
        assertThat(hash.get("etag"))
                .isEqualTo(http.get("/kv?prefix=h&details=true").json().at("/entries/0/etag"));
        assertThat(elements("h"))
                .isEqualTo("[{'field':'name','value':'Ada'},{'field_base64':'/w==','value_base64':'/g=='}]");
        assertThat(elements("s")).isEqualTo("[{'member':''}]");
        assertThat(elements("z")).isEqualTo("[{'member':'first','score':'1.5'},{'member':'last','score':'inf'}]");
        assertThat(elements("l")).isEqualTo("[{'index':0,'value':'b'},{'index':1,'value':'a'}]");
        assertThat(elements("x"))
                .isEqualTo("[{'id':'5-1','fields':[{'field':'f','value':'1'},{'field':'f','value':'2'}]}]");

        command("XDEL", "x", "5-1");
        assertThat(elements("x")).isEqualTo("[]");
    }

    /** Ten elements are packed in one record, and 700 are not. Hashes and sets promise no order. */
    @ParameterizedTest
    @CsvSource({
        "HSET k # v, /field, false",
        "SADD k #, /member, false",
        "ZADD k 1 #, /member, true",
        "RPUSH k #, /value, true",
        "XADD k * f #, /fields/0/value, true"
    })
    void pagesShowEveryElementOnce(String add, String pointer, boolean ordered) {
        for (int count : new int[] {10, 700}) {
            List<String> added =
                    IntStream.range(1000, 1000 + count).mapToObj(n -> "e" + n).toList();
            try (RespClient client = server.connect()) {
                client.call("DEL", "k");
                added.forEach(element ->
                        client.call((Object[]) add.replace("#", element).split(" ", -1)));
            }
            List<String> seen = new ArrayList<>();
            String cursor = "";
            do {
                JsonNode page =
                        http.get("/elements?key=k&limit=7&cursor=" + cursor).json();
                assertThat(page.get("elements"))
                        .hasSize(Math.min(7, count - seen.size()))
                        .isNotEmpty();
                page.get("elements")
                        .forEach(element -> seen.add(element.at(pointer).asText()));
                cursor = page.path("cursor").asText();
            } while (!cursor.isEmpty());
            assertThat(ordered ? seen : seen.stream().sorted().toList()).isEqualTo(added);
            assertThat(elements("k&cursor=999999999999999999")).isEqualTo("[]");
        }
    }

    @Test
    void aPageIsSmallWhateverTheCollectionHolds() {
        for (int i = 0; i < 100; i++) {
            command("RPUSH", "l", "€".repeat(2000).getBytes(UTF_8));
        }
        JsonNode page = http.get("/elements?key=l").json();
        assertThat(page.at("/elements/0/value").asText()).isEqualTo("€".repeat(1365));
        assertThat(page.at("/elements/0/value_size").asInt()).isEqualTo(6000);
        assertThat(page.get("elements")).hasSize(64);
        assertThat(page.get("cursor").asText()).isEqualTo("64");

        command((Object[]) ("XADD x 1-1" + " f v".repeat(101)).split(" ", -1));
        JsonNode entry = http.get("/elements?key=x").json().at("/elements/0");
        assertThat(entry.get("fields")).hasSize(100);
        assertThat(entry.get("field_count").asInt()).isEqualTo(101);
    }

    @Test
    void aBadRequestIsToldWhy() {
        http.put("/kv/text", "v");
        command("RPUSH", "l", "a");
        command("XADD", "x", "*", "f", "v");
        assertThat(http.get("/elements").problem()).startsWith("400 name the key");
        assertThat(http.get("/elements?key=none").problem()).isEqualTo("404 there is no such key");
        assertThat(http.get("/elements?key=text").problem()).startsWith("409 the key holds a string");
        assertThat(http.get("/elements?key=l&limit=1001").problem()).startsWith("400 limit");
        assertThat(http.get("/elements?key=l&cursor=1-1").problem()).startsWith("400 the cursor \"1-1\"");
        assertThat(http.get("/elements?key=x&cursor=soon").problem()).startsWith("400 the cursor \"soon\"");

        command("PEXPIRE", "l", "1");
        clockMillis.addAndGet(2);
        assertThat(http.get("/elements?key=l").status()).isEqualTo(404);
    }

    private String elements(String key) {
        return http.get("/elements?key=" + key)
                .json()
                .get("elements")
                .toString()
                .replace('"', '\'');
    }

    private void command(Object... arguments) {
        try (RespClient client = server.connect()) {
            client.call(arguments);
        }
    }
}
