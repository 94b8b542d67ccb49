package dev.tapekv.internal.cluster;

import static dev.tapekv.internal.cluster.TestMember.followerOf;
import static dev.tapekv.internal.cluster.TestMember.leaderOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.Codecs;
import dev.tapekv.KeyValueStore;
import dev.tapekv.Procedure;
import dev.tapekv.StoreMap;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.server.PemFiles;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.StoreFailures;
import dev.tapekv.internal.testing.TestCertificate;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three members that talk TLS to each other. After each test all are serving, with the same contents. */
class ClusterTest {
    @TempDir
    static Path folder;

    static TestMember a;
    static TestMember b;
    static TestMember c;
    static TestMember[] all;
    /** Each reads its member's folder through all of the tests. */
    static Map<TestMember, EmbeddedStore> readers = new ConcurrentHashMap<>();

    @BeforeAll
    static void start() throws Exception {
        a = new TestMember(folder, "a");
        b = new TestMember(folder, "b");
        c = new TestMember(folder, "c");
        all = new TestMember[] {a, b, c};
        ClusterOptions.Tls tls = selfSigned();
        for (TestMember member : all) {
            member.tls = tls;
            member.procedures = procedures(member);
        }
        TestMember.startAll(all);
        for (TestMember member : all) {
            readers.put(
                    member, EmbeddedStore.builder(member.folder).readOnly(true).open());
        }
    }

    static Procedures procedures(TestMember member) {
        return Procedures.NONE
                .with("count", Procedure.atomic((store, arguments) -> {
                    long count = store.map(Codecs.string(), Codecs.longs()).merge("calls", 1L, Long::sum);
                    if (!arguments.isEmpty() && arguments.get(0).length > 0) {
                        throw new IllegalStateException("as asked");
                    }
                    return RespClient.bytes("" + count);
                }))
                .with("peek", Procedure.atomic((store, arguments) -> {
                    store.put(arguments.get(0), arguments.get(1));
                    return readers.get(member).get(arguments.get(0));
                }))
                .with("glutton", Procedure.atomic((store, arguments) -> {
                    store.put(RespClient.bytes("half done"), new byte[1]);
                    return new byte[Integer.MAX_VALUE];
                }))
                .with("fail", Procedure.atomic((store, arguments) -> {
                    store.put(RespClient.bytes("half done"), new byte[1]);
                    return switch (new String(arguments.get(0), UTF_8)) {
                        case "exception" -> throw new IOException("as asked");
                        case "error" -> throw new AssertionError("as asked");
                        case "key" -> store.get(new byte[Limits.MAX_KEY_BYTES + 1]);
                        case "nothing" -> null;
                        default -> arguments.get(1);
                    };
                }))
                .with("whoami", Procedure.atomic((store, arguments) -> {
                    store.put(RespClient.bytes("who"), RespClient.bytes(member.address.id() + System.nanoTime()));
                    return store.get(RespClient.bytes("who"));
                }));
    }

    static ClusterOptions.Tls selfSigned() throws Exception {
        TestCertificate own = TestCertificate.create(folder, "EC");
        return new ClusterOptions.Tls(
                PemFiles.keyManagers(own.certificateFile(), own.keyFile())[0],
                PemFiles.trustManager(own.certificateFile()));
    }

    @AfterEach
    void membersAgree() {
        Map<String, String> contents = a.contents();
        assertThat(b.contents()).isEqualTo(contents);
        assertThat(c.contents()).isEqualTo(contents);
        readers.forEach((member, reader) -> Eventually.holds(
                "the reader of " + member.address.id() + " agrees",
                () -> keysOf(reader).equals(contents.keySet())));
        assertThat(a.call("FLUSHDB")).isEqualTo("+OK");
        List.of(all).forEach(member -> member.mayRecopy = false);
    }

    private static Set<String> keysOf(EmbeddedStore reader) {
        try (Stream<byte[]> keys = reader.keys(new byte[0])) {
            return keys.map(key -> new String(key, UTF_8)).collect(Collectors.toSet());
        }
    }

    @AfterAll
    static void stop() {
        readers.values().forEach(EmbeddedStore::close);
        TestMember.stopAll(all);
    }

    @Test
    void aReaderOfTheLeadersFolderSeesNoRoundOnTrial() {
        TestMember leader = leaderOf(all);
        leader.call("SET", "key", "agreed");
        leader.awaitServing();
        assertThat(leader.call("FCALL", "peek", "0", "key", "on trial")).isEqualTo("agreed");
        assertThat(readers.get(leader).get(RespClient.bytes("key"))).isEqualTo(RespClient.bytes("on trial"));
    }

    @Test
    void aWriteThroughAnyMemberIsReadAtOnceThroughTheOthers() {
        for (int i = 0; i < 30; i++) {
            assertThat(all[i % 3].call("INCR", "n")).isEqualTo(i + 1L);
            assertThat(all[(i + 1) % 3].call("GET", "n")).isEqualTo("" + (i + 1));
        }
    }

    @Test
    void aFailedProcedureCallLeavesTheMembersInStepWhicheverWayItCame() {
        List<Long> copiesBefore = Arrays.stream(all)
                .map(member -> member.metric("cluster_copies_total"))
                .toList();
        Map<String, Integer> statuses = Map.of("exception", 422, "error", 422, "key", 413, "no argument", 422);
        for (TestMember member : List.of(leaderOf(all), followerOf(all))) {
            try (RawHttp http = new RawHttp(member.address.httpPort());
                    RespClient client = member.connect()) {
                statuses.forEach((how, status) -> {
                    RawHttp.Response response = http.call("POST", "/procedures/fail", RespClient.bytes(how));
                    assertThat(response.status()).as(how).isEqualTo(status);
                    String detail = response.json().path("detail").asText();
                    assertThat(client.text("FCALL", "fail", "0", how)).endsWith(detail);
                    client.send("MULTI")
                            .send("FCALL", "fail", "0", how)
                            .send("EXEC")
                            .readRaw("+OK\r\n+QUEUED\r\n".length());
                    assertThat(String.valueOf(client.read())).contains(detail);
                    assertThat(client.call("EXISTS", "half done")).isEqualTo(0L);
                });
                assertThat(http.call("POST", "/procedures/fail", RespClient.bytes("nothing"))
                                .status())
                        .isEqualTo(204);
                assertThat(client.call("DEL", "half done")).isEqualTo(1L);
            }
        }
        Arrays.stream(all).forEach(TestMember::awaitServing);
        assertThat(Arrays.stream(all).map(member -> member.metric("cluster_copies_total")))
                .isEqualTo(copiesBefore);
    }

    @Test
    void aPipelineKeepsItsOrder() {
        try (RespClient client = followerOf(all).connect()) {
            for (int i = 0; i < 3000; i++) {
                client.send("GET", "n").send("INCR", "n").send(i % 1000 == 0 ? "PING" : "DBSIZE");
            }
            for (int i = 0; i < 3000; i++) {
                assertThat(client.read()).isEqualTo(i == 0 ? null : "" + i);
                assertThat(client.read()).isEqualTo(i + 1L);
                assertThat(client.read()).isEqualTo(i % 1000 == 0 ? "+PONG" : 1L);
            }
        }
    }

    @Test
    void aTransactionNoticesAWriteThroughAnotherMember() {
        try (RespClient client = a.connect()) {
            for (boolean disturbed : List.of(true, false, true)) {
                client.call("WATCH", "balance");
                if (disturbed) {
                    b.call("SET", "balance", "10");
                }
                client.call("MULTI");
                client.call("INCR", "balance");
                client.call("GET", "balance");
                assertThat(client.call("EXEC")).isEqualTo(disturbed ? null : List.of(11L, "11"));
            }
        }
    }

    @Test
    void keysExpireEverywhere() {
        a.call("SET", "brief", "x", "PX", "50");
        b.call("SET", "lasting", "x", "EX", "1000");
        Eventually.holds("the key has expired", () -> c.call("GET", "brief") == null);
        assertThat(b.call("SET", "brief", "again", "NX")).isEqualTo("+OK");
    }

    @Test
    void anEtagFromOneMemberHoldsOnAnother() {
        try (RawHttp first = new RawHttp(a.address.httpPort());
                RawHttp second = new RawHttp(b.address.httpPort())) {
            String etag =
                    first.put("/kv/page", "one", "Content-Type: text/html").header("ETag");
            assertThat(second.put("/kv/page", "two", "If-Match: " + etag).status())
                    .isEqualTo(204);
            assertThat(first.put("/kv/page", "three", "If-Match: " + etag).status())
                    .isEqualTo(412);
            assertThat(first.get("/kv/page").text()).isEqualTo("two");
        }
    }

    @Test
    void anAtomicProcedureRunsOnceAndOnlyTheLeaderNeedsIt() {
        TestMember leader = leaderOf(all);

        try (RawHttp http = new RawHttp(b.address.httpPort())) {
            assertThat(a.call("FCALL", "count", "0")).isEqualTo("1");
            assertThat(http.call("POST", "/procedures/count").text()).isEqualTo("2");
            assertThat((String) c.call("FCALL", "count", "0", "fail")).startsWith("-PROCEDURE");
        }
        TestMember lacking = followerOf(all).awaitServing(); // So that it has applied those calls.
        lacking.procedures = Procedures.NONE;
        lacking.restart().awaitServing();
        assertThat(leader.call("FCALL", "count", "0")).isEqualTo("3");
        assertThat(lacking.contents()).isEqualTo(leader.contents());
        lacking.procedures = procedures(lacking);
        assertThat(lacking.restart().awaitServing().call("FCALL", "count", "0")).isEqualTo("4");
    }

    @Test
    void aWriteThatExhaustsTheHeapFailsAlone() {
        assertThat((String) a.call("FCALL", "glutton", "0")).startsWith("-LIMIT");

        assertThat(a.contents()).isEmpty();
    }

    @Test
    void aScanCursorHoldsOnEveryMember() {
        try (RespClient client = a.connect()) {
            IntStream.range(0, 300).forEach(i -> client.send("SET", "k" + i, "v"));
            IntStream.range(0, 300).forEach(i -> client.read());
        }
        List<?> page = (List<?>) a.call("SCAN", "0", "COUNT", "20");
        List<?> next = (List<?>) a.call("SCAN", page.get(0), "COUNT", "20");
        assertThat(((List<?>) b.call("SCAN", page.get(0), "COUNT", "20")).get(0))
                .isEqualTo(next.get(0));
    }

    @Test
    void anHttpRangeIsListedAndDeletedThroughAnyMember() {
        try (RespClient client = a.connect()) {
            IntStream.range(1000, 1700).forEach(i -> client.send("SET", "k" + i, "v" + i));
            IntStream.range(1000, 1700).forEach(i -> client.read());
        }
        a.call("SET", "other", "v");
        String cursor = "";
        int next = 1699;
        for (TestMember member : all) {
            try (RawHttp http = new RawHttp(member.address.httpPort())) {
                var page = http.get("/kv?prefix=k&reverse=true&values=true&count=true&limit=2&cursor=" + cursor)
                        .json();
                assertThat(page.findValuesAsText("value")).containsExactly("v" + next, "v" + (next - 1));
                assertThat(page.get("count").asInt()).isEqualTo(700);
                cursor = page.get("cursor").asText();
                next -= 2;
            }
        }
        try (RawHttp http = new RawHttp(followerOf(all).address.httpPort())) {
            assertThat(http.call("DELETE", "/kv?prefix=k").text()).isEqualTo("{\"deleted\":700}\n");
        }
        assertThat(a.contents()).containsOnlyKeys("other");
    }

    @Test
    void aMemberWhoseStoreHasFailedIsNotHealthy() throws Exception {
        TestMember failing = followerOf(all);
        StoreFailures.fail(failing.store());
        try (RawHttp http = new RawHttp(failing.address.httpPort())) {
            RawHttp.Response health = http.get("/health");
            assertThat(health.problem()).startsWith("503 the store has failed");
            assertThat(health.json().get("node").asText()).isEqualTo(failing.address.id());
        }
        assertThatThrownBy(failing::close).hasMessageContaining("Input/output error");
        failing.restart().awaitServing();
    }

    @Test
    void roleAndLagAreShown() {
        TestMember leader = leaderOf(all);
        try (RawHttp http = new RawHttp(leader.address.httpPort())) {
            assertThat(http.get("/health").json().get("role").asText()).isEqualTo("leader");
            assertThat(http.get("/health").json().get("lag").isNumber()).isTrue();
            assertThat(http.get("/metrics").text())
                    .contains(
                            "tapekv_cluster_role{role=\"leader\"} 1",
                            "tapekv_cluster_member_lag_entries{member=\"b\"}");
        }
        assertThat((String) b.call("TAPE.CLUSTER", "STATUS")).containsPattern(leader.address.id() + " +\\S+ +leader ");
    }

    @Test
    void aMemberThatMissesMoreThanTheLogKeepsCopiesTheStore() {
        TestMember absent = followerOf(all);
        absent.mayRecopy = true;
        absent.close();
        absent.log.clear();
        TestMember present = absent == a ? b : a;
        byte[] large = new byte[9 << 20];
        new Random(1).nextBytes(large);
        Path oldestLog = raftLogOf(leaderOf(all));
        Eventually.holds("the leader has dropped the start of its log", () -> {
            assertThat(present.call("SET", "large", large)).isEqualTo("+OK");
            return !Files.exists(oldestLog);
        });
        absent.restart().awaitServing();
        assertThat(absent.log)
                .anyMatch(line -> line.startsWith("copied 1 keys") && line.endsWith("in place of its own store"));
        try (RespClient client = absent.connect()) {
            assertThat(Arrays.equals(client.bulk("GET", "large"), large)).isTrue();
        }
    }

    /** A finished file of the log that holds entries from after this call. */
    private static Path raftLogOf(TestMember member) {
        for (int i = 0; i < 2; i++) {
            member.call("SET", "large", new byte[5 << 20]);
        }
        try (var files = Files.walk(member.folder.resolve("raft"))) {
            return files.filter(file -> file.getFileName().toString().matches("log_\\d+-\\d+"))
                    .max((x, y) -> Long.compare(firstIndexOf(x), firstIndexOf(y)))
                    .orElseThrow();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private static long firstIndexOf(Path logFile) {
        return Long.parseLong(logFile.getFileName().toString().split("[_-]", -1)[1]);
    }

    @Test
    void aClientWithSeveralAddressesCountsOnThroughTheLeadersStop() {
        TestMember leader = leaderOf(all);
        String url = "tapekv://127.0.0.1:" + leader.address.port() + ",127.0.0.1:"
                + followerOf(all).address.port();
        try (KeyValueStore store = RemoteStore.connect(url)) {
            StoreMap<String, Long> counts = store.map(Codecs.string(), Codecs.longs());
            counts.merge("n", 1L, Long::sum);
            leader.close();
            assertThat(counts.merge("n", 1L, Long::sum)).isEqualTo(2);
        }
        leader.restart();
    }

    @Test
    void withoutAMajorityNothingIsAppliedThatWasRefused() {
        try (RespClient client = a.connect()) {
            assertThat(client.call("WATCH", "x")).isEqualTo("+OK");
            TestMember.stopAll(b, c);
            Eventually.holds(
                    "a gives up", () -> String.valueOf(a.call("GET", "x")).startsWith("-TRYAGAIN there is no leader"));
            for (String watching : List.of("an absent key", "nothing")) {
                assertThat(client.call("MULTI")).isEqualTo("+OK");
                client.call("SET", "x", "refused");
                assertThat((String) client.call("EXEC"))
                        .as("watching " + watching)
                        .startsWith("-TRYAGAIN");
            }
        }
        assertThat((String) a.call("SET", "x", "refused")).startsWith("-TRYAGAIN");
        try (RawHttp http = new RawHttp(a.address.httpPort())) {
            assertThat(http.put("/kv/x", "refused").status()).isEqualTo(503);
            assertThat(http.get("/health").status()).isEqualTo(503);
            assertThat(http.get("/health").json().get("node").asText()).isEqualTo("a");
        }
        b.restart();
        c.restart();
        assertThat(a.awaitServing().call("GET", "x")).isNull();
    }

    @Test
    void aLeaderThatMeetsADamagedRecordLeavesTheWriteToAnotherAndTakesItsCopy() throws IOException {
        TestMember hurt = leaderOf(all);

        hurt.mayRecopy = true;
        hurt.call("SET", "counter", "1234567890123");
        for (File each : hurt.folder.toFile().listFiles(File::isFile)) {
            Path file = each.toPath();
            int offset = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1).lastIndexOf("1234567890123");
            if (offset >= 0) {
                try (RandomAccessFile segment = new RandomAccessFile(file.toFile(), "rw")) {
                    segment.seek(offset);
                    segment.write('9');
                }
            }
        }
        assertThat((String) hurt.call("GET", "counter")).startsWith("-DAMAGED");
        assertThat(followerOf(all).call("INCR", "counter")).isEqualTo(1234567890124L);
        assertThat(hurt.awaitServing().call("GET", "counter")).isEqualTo("1234567890124");
    }

    @Test
    void aProcedureMayUseTheClock() {
        String written = (String) followerOf(all).call("FCALL", "whoami", "0");

        assertThat(written).startsWith(leaderOf(all).address.id());
        assertThat(Arrays.stream(all).map(member -> member.call("GET", "who"))).containsOnly(written);
    }

    @Test
    void aStrangersCertificateGetsNoAnswer() throws Exception {
        List<String> member = List.of(a.address.raftAddress());
        ClusterOptions.Tls stranger = new ClusterOptions.Tls(selfSigned().identity(), a.tls.authority());
        for (ClusterOptions.Tls tls : Arrays.asList(a.tls, stranger, null)) {
            try (Peers peers = new Peers(tls, "")) {
                assertThat(peers.describe(member).get(member.get(0)).status() != null)
                        .isEqualTo(a.tls.equals(tls));
            }
        }
    }
}
