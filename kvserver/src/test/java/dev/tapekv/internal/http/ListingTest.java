package dev.tapekv.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ListingTest extends HttpFixture {
    @Test
    void pagesAreFullAndHoldEachKeyOnce() {
        List<String> keys = store("k", 2000);
        for (int limit : new int[] {1, 7, 1000}) {
            List<List<String>> pages = pages("limit=" + limit, page -> {});
            assertThat(pages.subList(0, pages.size() - 1)).allMatch(page -> page.size() == limit);
            assertThat(pages.stream().flatMap(List::stream).sorted().toList())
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
    void badParametersAreNamed() {
        assertThat(http.get("/kv?cursor=abc").problem()).startsWith("400 the cursor \"abc\"");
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
        List<List<String>> pages = new ArrayList<>();
        String cursor = "";
        do {
            JsonNode page = http.get("/kv?" + query + "&cursor=" + cursor).json();
            pages.add(page.get("entries").findValuesAsText("key"));
            afterPage.accept(pages.size());
            cursor = page.path("cursor").textValue();
        } while (cursor != null);
        return pages;
    }
}
