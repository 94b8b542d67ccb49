package dev.tapekv.internal.procedure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tapekv.Codecs;
import dev.tapekv.KeyRange;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.Procedure;
import dev.tapekv.ProcedureException;
import dev.tapekv.TapeKvException;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.embedded.Publication;
import dev.tapekv.internal.testing.RespClient;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of procedure, by each way in. */
@Timeout(120)
class ProceduresTest {
    private static final int WAITERS = 100;

    private final CountDownLatch waiting = new CountDownLatch(WAITERS);
    private final CountDownLatch released = new CountDownLatch(1);
    private final AtomicReference<KeyValueStore> kept = new AtomicReference<>();
    private final AtomicInteger visited = new AtomicInteger();
    private EmbeddedStore embedded;
    private Publication publication;
    private RemoteStore remote;

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, UTF_8);
    }

    private static int overflow(KeyValueStore store, int depth) {
        store.put(bytes("key" + depth % 100), bytes("value"));
        return depth < 0 ? 0 : overflow(store, depth + 1) + 1;
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        embedded = EmbeddedStore.builder(folder)
                .procedure("count", Procedure.atomic((store, arguments) -> {
                    kept.set(store);
                    long count =
                            store.map(Codecs.string(), Codecs.longs()).merge(text(arguments.get(0)), 1L, Long::sum);
                    if (arguments.size() > 1) {
                        throw new IllegalStateException("no\r\n+OK");
                    }
                    return bytes(Long.toString(count));
                }))
                .procedure("overflow", Procedure.atomic((store, arguments) -> {
                    store.put(bytes("key"), bytes("value"));
                    return new byte[overflow(store, 0)];
                }))
                .procedure("ending", Procedure.scanning(bytes("n"), (item, arguments) -> {
                    visited.incrementAndGet();
                    return text(item.value()).endsWith(text(arguments.get(0))) ? item.key() : null;
                }))
                .procedure("copy", Procedure.blocking((store, writes, arguments) -> {
                    byte[] value = store.get(arguments.get(0));
                    writes.requireAbsent(arguments.get(1)).put(arguments.get(1), value);
                    if (arguments.size() > 2) {
                        store.put(arguments.get(2), value);
                    }
                    return null;
                }))
                .procedure("next", Procedure.atomic((store, arguments) -> {
                    var jobs = store.sortedMap("jobs", OrderedCodecs.longs(), Codecs.string());
                    String first = jobs.pollFirstEntry().getValue();
                    return bytes(first
                            + store.transaction(
                                    tx -> tx.of(jobs).pollLastEntry().getValue())
                            + jobs.size());
                }))
                .procedure("forgiving", Procedure.atomic((store, arguments) -> {
                    long calls = store.map(Codecs.string(), Codecs.longs()).merge("calls", 1L, Long::sum);
                    try {
                        return bytes(calls + " " + store.count(KeyRange.startingWith(bytes("n"))));
                    } catch (RuntimeException e) {
                        return bytes(e.toString());
                    }
                }))
                .procedure("wait", Procedure.blocking((store, writes, arguments) -> {
                    waiting.countDown();
                    released.await();
                    return store.get(bytes("key"));
                }))
                .open();
        publication = embedded.publish(0, 0);
        remote = RemoteStore.connect("tapekv://127.0.0.1:" + publication.port());
    }

    @AfterEach
    void close() {
        released.countDown();
        remote.close();
        embedded.close();
    }

    private KeyValueStore store(boolean isRemote) {
        return isRemote ? remote : embedded;
    }

    @ParameterizedTest(name = "remote: {0}")
    @ValueSource(booleans = {false, true})
    void anAtomicProcedureIsAllOrNothing(boolean isRemote) {
        KeyValueStore store = store(isRemote);
        List<CompletableFuture<byte[]>> calls = IntStream.range(0, 500)
                .parallel()
                .mapToObj(i -> store.async().call("count", bytes("hits")))
                .toList();
        assertThat(calls.stream().map(call -> text(call.join())).distinct()).hasSize(500);

        assertThatThrownBy(() -> store.call("count", bytes("hits"), bytes("and throw")))
                .isInstanceOf(ProcedureException.class)
                .hasMessageStartingWith("count threw java.lang.IllegalStateException: no");
        assertThatThrownBy(() -> store.async().call("overflow").get())
                .hasCauseInstanceOf(ProcedureException.class)
                .hasMessageContaining("StackOverflowError");
        assertThat(store.size()).isEqualTo(1);
        assertThat(text(store.call("count", bytes("hits")))).isEqualTo("501");
        assertThatThrownBy(() -> kept.get().size()).hasMessageContaining("after the procedure has returned");
    }

    @ParameterizedTest(name = "remote: {0}")
    @ValueSource(booleans = {false, true})
    void aScanningProcedureStreamsItsMatches(boolean isRemote) {
        fillNumbers();
        embedded.put(bytes("other"), bytes("7"));
        embedded.put(bytes("n-large"), bytes("x".repeat(100_000) + "7"));
        assertThat(store(isRemote).matches("ending", bytes("")).findFirst()).isPresent();
        assertThat(visited.get()).isLessThan(5_000);
        assertThat(store(isRemote).matches("ending", bytes("7")).map(ProceduresTest::text))
                .hasSize(2_001)
                .contains("n17", "n-large")
                .isSorted()
                .doesNotHaveDuplicates();
        assertThatThrownBy(() -> store(isRemote).matches("ending").findFirst()).isInstanceOf(ProcedureException.class);
    }

    @Test
    void anAtomicProcedureHasSortedMapsAndTransactions() {
        var jobs = remote.sortedMap("jobs", OrderedCodecs.longs(), Codecs.string());
        jobs.putAll(Map.of(1L, "a", 2L, "b", 3L, "c"));
        assertThat(text(remote.call("next"))).isEqualTo("ac1");
        assertThatThrownBy(() -> remote.call("next")).isInstanceOf(ProcedureException.class);
        assertThat(jobs).containsOnlyKeys(2L);
    }

    @Test
    void anAtomicProcedureThatFirstAsksALargeStoreForOrderTakesEffectOnce() {
        fillNumbers();
        assertThat(text(embedded.call("forgiving"))).isEqualTo("1 20000");
    }

    @ParameterizedTest(name = "first cursor: {0}")
    @ValueSource(strings = {"", "0"})
    void httpPagesThroughMatchesWithEitherKindOfCursor(String first) throws Exception {
        fillNumbers();
        List<String> matches = new ArrayList<>();
        for (String cursor = first; cursor != null; ) {
            JsonNode page = new ObjectMapper()
                    .readTree(post("ending?arg=7&cursor=" + cursor, "").substring(4));
            matches.addAll(page.findValuesAsText("value"));
            cursor = page.path("cursor").textValue();
        }
        assertThat(matches).hasSize(2_000).doesNotHaveDuplicates();
        assertThat(matches.equals(matches.stream().sorted().toList())).isEqualTo(first.isEmpty());
        assertThat(post("ending?arg=7&cursor=k6", "")).startsWith("400");
    }

    private void fillNumbers() {
        IntStream.range(0, 20_000).forEach(i -> embedded.put(bytes("n" + i), bytes(Integer.toString(i))));
    }

    @ParameterizedTest(name = "remote: {0}")
    @ValueSource(booleans = {false, true})
    void aBlockingProcedureWritesOnlyWhenItReturns(boolean isRemote) {
        KeyValueStore store = store(isRemote);
        store.put(bytes("a"), bytes("value"));
        assertThatThrownBy(() -> store.call("copy", bytes("a"), bytes("b"), bytes("c")))
                .hasMessageContaining("adds its writes to the batch");
        assertThat(store.size()).isEqualTo(1);
        assertThat(store.call("copy", bytes("a"), bytes("b"))).isNull();
        assertThat(store.get(bytes("b"))).isEqualTo(bytes("value"));
        assertThatThrownBy(() -> store.call("copy", bytes("a"), bytes("b"))).hasMessageContaining("changed nothing");
    }

    @ParameterizedTest(name = "remote: {0}")
    @ValueSource(booleans = {false, true})
    void othersAreServedWhileAHundredCallsBlock(boolean isRemote) throws InterruptedException {
        KeyValueStore store = store(isRemote);
        List<CompletableFuture<byte[]>> calls = IntStream.range(0, WAITERS)
                .mapToObj(i -> store.async().call("wait"))
                .toList();
        waiting.await();
        store.async().put(bytes("key"), bytes("written meanwhile")).join();
        released.countDown();
        assertThat(calls).allMatch(call -> text(call.join()).equals("written meanwhile"));
    }

    @ParameterizedTest(name = "remote: {0}")
    @ValueSource(booleans = {false, true})
    void aWrongNameOrKindIsNamed(boolean isRemote) {
        KeyValueStore store = store(isRemote);
        assertThatThrownBy(() -> store.call("nope"))
                .isInstanceOf(TapeKvException.class)
                .hasMessage("no procedure 'nope' is installed");
        assertThatThrownBy(() -> store.async().call("nope").get()).hasMessageContaining("'nope'");
        assertThatThrownBy(() -> store.call("ending", bytes("7"))).hasMessageContaining("is a scanning procedure");
        assertThatThrownBy(() -> store.matches("count").findFirst()).hasMessageContaining("not a scanning procedure");
    }

    @Test
    void fcallTakesEveryKindAndAtomicOnesInTransactions() {
        fillNumbers();
        try (RespClient client = RespClient.connect(publication.port())) {
            assertThat(client.text("FCALL", "count", "1", "hits")).isEqualTo("1");
            assertThat((List<?>) client.call("FCALL", "ending", "0", "77")).hasSize(200);
            assertThat(client.call("FCALL", "copy", "2", "hits", "copied")).isNull();
            assertThat(client.text("FCALL", "count", "2", "hits")).contains("Number of keys");

            client.call("MULTI");
            client.call("FCALL", "count", "1", "hits");
            client.call("FCALL", "count", "1", "hits", "and throw");
            client.call("FCALL", "count", "1", "copied");
            assertThat(((List<?>) client.call("EXEC")).get(1)).asString().contains("PROCEDURE count threw");
            assertThat(client.text("GET", "hits")).isEqualTo("2");
            assertThat(client.text("GET", "copied")).isEqualTo("2");
        }
    }

    @Test
    void httpTakesEveryKind() throws Exception {
        embedded.put(bytes("n17"), bytes("17"));
        assertThat(post("count", "hits")).isEqualTo("200 1");
        assertThat(post("copy?arg=hits&arg=a%2Fb", "")).isEqualTo("204 ");
        assertThat(embedded.get(bytes("a/b"))).isEqualTo(bytes("1"));
        assertThat(post("ending?arg=7", "")).startsWith("200 {\"matches\":[{\"value\":\"n17\"}]}");
        assertThat(post("count?arg=hits", "and throw")).startsWith("422").contains("IllegalStateException");
        assertThat(post("nope", "")).startsWith("404");
    }

    private String post(String target, String body) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + publication.httpPort() + "/procedures/" + target);
        HttpResponse<String> response = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(uri)
                                .POST(HttpRequest.BodyPublishers.ofString(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }
}
