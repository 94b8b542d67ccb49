package dev.tapekv.internal.http;

import static dev.tapekv.internal.testing.RawHttp.percentEncode;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RawHttp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ListingTest extends HttpFixture {
    @Test
    void pagesAreFullAndHoldEachKeyOnce() {
        List<String> keys = store("k", 2000);
        for (int limit : new int[] {1, 7, 1000}) {
            List<List<String>> pages = pages("limit=" + limit, page -> {});
            assertThat(pages.subList(0, pages.size() - 1)).allMatch(page -> page.size() == limit);
            assertThat(pages.stream().flatMap(List::stream).toList())
                    .isEqualTo(keys.stream().sorted().toList());
        }
        assertThat(http.get("/kv?prefix=&cursor=&limit=").json().get("entries")).hasSize(100);
    }

    @Test
    void everyLastingKeyIsShownAcrossGrowthDeletesAndARestart() {
        List<String> lasting = store("lasting", 3000);
        store("passing", 3000);
        List<List<String>> pages = pages("prefix=lasting&limit=50", page -> {
            store("new" + page + "/", 500);
            apply(IntStream.range(page * 50, page * 50 + 50)
                    .mapToObj(n -> Operation.of(Operation.Kind.DELETE, ("passing" + n).getBytes(UTF_8)))
                    .toList());
            if (page == 20) {
                restart(new StoreOptions(), new ServerOptions());
            }
        });
        assertThat(new HashSet<>(pages.stream().flatMap(List::stream).toList())).isEqualTo(new HashSet<>(lasting));
    }

    @Test
    void aSearchFindsAFewKeysAmongManyInOnePage() {
        store("k", 20_000);
        assertThat(pages("prefix=k1&contains=9999", page -> {})).containsExactly(List.of("k19999"));
        assertThat(http.get("/kv?prefix=none").text()).isEqualTo("{\"entries\":[]}\n");
    }

    @Test
    void aPageOfLongKeysIsCutShort() {
        List<String> keys = store("x".repeat(60_000), 40);
        List<List<String>> pages = pages("", page -> {});
        assertThat(pages.size()).isGreaterThan(1);
        assertThat(pages.stream().mapToInt(List::size).sum()).isEqualTo(keys.size());
    }

    @Test
    void detailsComeOnRequestAndBinaryKeysInBase64() {
        String tag = http.put("/kv/%FF?ttl=1", "abc", "Content-Type: a/b").header("ETag");
        assertThat(http.get("/kv?prefix=%FF").text()).isEqualTo("{\"entries\":[{\"key_base64\":\"/w==\"}]}\n");
        JsonNode entry = http.get("/kv?details=true").json().at("/entries/0");
        assertThat(entry.get("size").asInt()).isEqualTo(3);
        assertThat(entry.get("etag").asText()).isEqualTo(tag);
        assertThat(entry.get("expires_at").asLong()).isEqualTo(START_MILLIS + 1000);
        assertThat(entry.get("content_type").asText()).isEqualTo("a/b");

        clockMillis.addAndGet(1000);
        assertThat(http.get("/kv").json().get("entries")).isEmpty();
    }

    @Test
    void anyRangeOfBinaryKeysAgreesWithATreeSet() {
        long seed = 13;
        Random random = new Random(seed);
        TreeSet<byte[]> model = new TreeSet<>(Arrays::compareUnsigned);
        IntStream.range(0, 600).forEach(n -> model.add(edgyBytes(random, 5)));
        apply(model.stream().map(key -> Operation.put(key, key)).toList());
        for (int round = 0; round < 90; round++) {
            byte[] prefix = edgyBytes(random, 2);
            byte[] from = edgyBytes(random, round % 2 * 3);
            byte[] to = edgyBytes(random, round % 3 * 2);
            byte[] part = edgyBytes(random, round % 5 / 3 * 2);
            boolean reverse = random.nextBoolean();
            int limit = 5 + random.nextInt(60);
            List<String> expected = (reverse ? model.descendingSet() : model)
                    .stream()
                            .filter(key -> Arrays.compareUnsigned(key, from) >= 0)
                            .filter(key -> to.length == 0 || Arrays.compareUnsigned(key, to) < 0)
                            .map(RawHttp::percentEncode)
                            .filter(key -> key.startsWith(percentEncode(prefix)) && key.contains(percentEncode(part)))
                            .toList();
            String query = "prefix=%s&from=%s&to=%s&contains=%s&reverse=%s&limit=%d&values=true&count=true"
                    .formatted(
                            percentEncode(prefix),
                            percentEncode(from),
                            percentEncode(to),
                            percentEncode(part),
                            reverse,
                            limit);
            List<String> listed = new ArrayList<>();
            for (JsonNode page : jsonPages(query, done -> {})) {
                assertThat(page.get("count").asInt())
                        .as("seed %d: %s", seed, query)
                        .isEqualTo(expected.size());
                assertThat(page.get("entries")).hasSize(Math.min(limit, expected.size() - listed.size()));
                for (JsonNode entry : page.get("entries")) {
                    assertThat(bytes(entry, "value")).isEqualTo(bytes(entry, "key"));
                    listed.add(percentEncode(bytes(entry, "key")));
                }
            }
            assertThat(listed).as("seed %d: %s", seed, query).isEqualTo(expected);
        }
    }

    @Test
    void theLastPageHasNoCursorEvenIfItIsFull() {
        store("k", 4);
        store("other", 1);
        assertThat(pages("prefix=k&limit=2", page -> {})).containsExactly(List.of("k0", "k1"), List.of("k2", "k3"));
    }

    @Test
    void aKeyAddedJustAheadOfTheCursorIsShown() {
        store("k", 2);
        assertThat(pages("limit=1", page -> http.put("/kv/k0a", "v")))
                .containsExactly(List.of("k0"), List.of("k0a"), List.of("k1"));
    }

    @Test
    void theLongestKeysHaveCursorsThatFitInAUrl() {
        byte[] shared = randomBytes(Limits.MAX_KEY_BYTES - 1);
        List<byte[]> keys = new ArrayList<>();
        for (int last = 0; last < 3; last++) {
            keys.add(ByteBuffer.allocate(Limits.MAX_KEY_BYTES)
                    .put(shared)
                    .put((byte) last)
                    .array());
        }
        apply(keys.stream().map(key -> Operation.put(key, new byte[1])).toList());
        for (String query : List.of("", "prefix=" + percentEncode(shared), "reverse=true")) {
            List<byte[]> listed = new ArrayList<>();
            for (JsonNode page : jsonPages("limit=1&" + query, done -> {})) {
                listed.add(query.startsWith("reverse") ? 0 : listed.size(), bytes(page.at("/entries/0"), "key"));
            }
            assertThat(listed).containsExactlyElementsOf(keys);
        }
    }

    @Test
    void longKeysThatDifferEarlyHaveShortCursors() {
        apply(Stream.of("a", "b", "c")
                .map(letter -> Operation.put(letter.repeat(60_000).getBytes(UTF_8), new byte[1]))
                .toList());
        for (boolean reverse : new boolean[] {false, true}) {
            List<JsonNode> pages = jsonPages("limit=1&reverse=" + reverse, page -> {});
            assertThat(pages).allMatch(page -> page.path("cursor").asText().length() < 10);
            assertThat(pages.stream()
                            .map(page -> page.at("/entries/0/key").asText().substring(0, 1)))
                    .isEqualTo(reverse ? List.of("c", "b", "a") : List.of("a", "b", "c"));
        }
    }

    @Test
    void aPageEndsWithTheValueThatTakesItToAMebibyte() {
        List<byte[]> values = List.of(
                randomBytes(70_000),
                "\0".repeat(1 << 20).getBytes(UTF_8),
                randomBytes((1 << 20) - 3),
                new byte[0],
                randomBytes(2 << 20),
                new byte[1]);
        apply(IntStream.range(0, values.size())
                .mapToObj(n -> Operation.put(("k" + n).getBytes(UTF_8), values.get(n)))
                .toList());
        for (String filter : List.of("prefix=k", "contains=k")) {
            List<JsonNode> pages = jsonPages(filter + "&values=true", page -> {});
            assertThat(pages.stream().map(page -> page.get("entries").size())).containsExactly(2, 2, 1, 1);
            List<byte[]> listed = new ArrayList<>();
            pages.forEach(page -> page.get("entries").forEach(entry -> listed.add(bytes(entry, "value"))));
            assertThat(Arrays.deepEquals(listed.toArray(), values.toArray())).isTrue();
            assertThat(pages(filter + "&values=true&reverse=true", page -> {}))
                    .containsExactly(List.of("k5", "k4"), List.of("k3", "k2"), List.of("k1"), List.of("k0"));
            assertThat(pages(filter, page -> {}))
                    .as("values that are not sent do not count")
                    .hasSize(1);
        }
    }

    @Test
    void aCursorOfTheReleaseStartsAfresh() {
        List<String> keys = store("k", 3);
        for (String cursor : List.of("0", "4503599627370496", "12-34-56")) {
            assertThat(http.get("/kv?cursor=" + cursor).json().findValuesAsText("key"))
                    .isEqualTo(keys);
        }
    }

    @Test
    void aPrefixIsDeletedAndNothingBesideIt() {
        store("k/", 1500);
        http.put("/kv/k/expired?ttl=1", "v");
        List.of("k", "k.", "k0", "%FE%FF", "%FF", "%FF%FF%00").forEach(key -> http.put("/kv/" + key, "v"));
        clockMillis.addAndGet(1000);

        assertThat(http.call("DELETE", "/kv?prefix=k/").text()).isEqualTo("{\"deleted\":1500}\n");
        assertThat(http.call("DELETE", "/kv?prefix=k/").text()).isEqualTo("{\"deleted\":0}\n");
        assertThat(http.call("DELETE", "/kv?prefix=%FF").text()).isEqualTo("{\"deleted\":2}\n");
        restart(new StoreOptions(), new ServerOptions());
        assertThat(http.get("/kv").text())
                .isEqualTo("{'entries':[{'key':'k'},{'key':'k.'},{'key':'k0'},{'key_base64':'/v8='}]}\n"
                        .replace('\'', '"'));
    }

    @Test
    void aDeleteThatMightTakeMoreThanWasMeantIsRefused() {
        http.put("/kv/k", "v");
        for (String target : List.of(
                "/kv", "/kv?prefix=", "/kv?prefix", "/kv?prefix=k&key=k", "/kv?prefix=k&to=k", "/kv/?prefix=k")) {
            assertThat(http.call("DELETE", target).problem()).as(target).startsWith("400");
        }
        assertThat(http.call("DELETE", "/kv?prefix=k", "If-Match: \"0\"").problem())
                .startsWith("400 If-Match");
        assertThat(http.get("/kv/k").status()).isEqualTo(200);
    }

    @Test
    void badParametersAreNamed() {
        assertThat(http.get("/kv?cursor=abc").problem()).startsWith("400 the cursor \"abc\"");
        assertThat(http.get("/kv?cursor=kA").problem()).startsWith("400 the cursor");
        assertThat(http.get("/kv?reverse=1").problem()).startsWith("400 reverse");
        assertThat(http.get("/kv?limit=0").problem()).startsWith("400 limit");
        assertThat(http.get("/kv?details=yes").problem()).startsWith("400 details");
    }

    private List<String> store(String prefix, int count) {
        List<String> keys = IntStream.range(0, count).mapToObj(n -> prefix + n).toList();
        apply(keys.stream()
                .map(key -> Operation.put(key.getBytes(UTF_8), new byte[1]))
                .toList());
        return keys;
    }

    private void apply(List<Operation> operations) {
        server.actor().apply(operations).join();
    }

    private List<List<String>> pages(String query, IntConsumer afterPage) {
        return jsonPages(query, afterPage).stream()
                .map(page -> page.findValuesAsText("key"))
                .toList();
    }

    /** Up to {@code maxLength} of the bytes at which a signed comparison or a missed carry would show. */
    private static byte[] edgyBytes(Random random, int maxLength) {
        byte[] bytes = new byte[random.nextInt(maxLength + 1)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = new byte[] {0, 'a', 0x7f, (byte) 0x80, (byte) 0xff}[random.nextInt(5)];
        }
        return bytes;
    }

    private static byte[] bytes(JsonNode entry, String field) {
        return entry.has(field)
                ? entry.get(field).asText().getBytes(UTF_8)
                : Base64.getDecoder().decode(entry.get(field + "_base64").asText());
    }

    private List<JsonNode> jsonPages(String query, IntConsumer afterPage) {
        List<JsonNode> pages = new ArrayList<>();
        String cursor = "";
        do {
            RawHttp.Response response = http.get("/kv?" + query + "&cursor=" + cursor);
            if ("close".equals(response.header("Connection"))) { // As after any long URL.
                http.close();
                http = connect();
            }
            JsonNode page = response.json();
            pages.add(page);
            afterPage.accept(pages.size());
            cursor = page.path("cursor").textValue();
        } while (cursor != null);
        return pages;
    }
}
