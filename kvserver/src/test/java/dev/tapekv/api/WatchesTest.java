package dev.tapekv.api;

import static dev.tapekv.api.Stores.bytes;
import static dev.tapekv.api.Stores.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.Change;
import dev.tapekv.Codecs;
import dev.tapekv.HistoryLostException;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreMap;
import dev.tapekv.Watch;
import dev.tapekv.WatchStart;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.Mirror;
import dev.tapekv.internal.testing.RespClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Stores.Kind.class)
@Timeout(120)
class WatchesTest {
    @Parameter
    Stores.Kind kind;

    @AutoClose
    private Stores stores;

    private KeyValueStore store;
    private StoreMap<String, String> users;
    private final BlockingQueue<String> seen = new LinkedBlockingQueue<>();

    @BeforeEach
    void open(@TempDir Path folder) {
        stores = kind.open(folder);
        store = stores.store();
        users = store.map("users", Codecs.string(), Codecs.string());
    }

    @Test
    void aMapsChangesComeInOrderWithTheirTransactions() throws InterruptedException {
        users.set("early", "unseen");
        try (Watch watch = users.watch(this::note);
                RespClient client = connect()) {
            users.set("a", "1");
            store.put(bytes("users"), bytes("not of the map"));
            store.transaction(tx -> {
                tx.of(users).set("b", "2");
                tx.of(users).delete("early");
                tx.of(store.map("zoo", Codecs.string(), Codecs.string())).set("last", "of another map");
                return null;
            });
            client.call("SELECT", 1);
            client.call("SET", "users:a", "of another database");
            client.call("FLUSHDB");
            client.call("FLUSHALL");

            assertThat(take(4)).containsExactly("PUT a 1.", "DELETE early null,", "PUT b 2.", "CLEAR null null.");
            assertThat(watch.caughtUp()).isCompleted();
        }
    }

    @Test
    void aViewOfASortedMapSeesItsRangeAlone() throws InterruptedException {
        SortedStoreMap<Long, String> ticks = store.sortedMap("ticks", OrderedCodecs.longs(), Codecs.string());
        try (Watch unused = ticks.subMap(-1L, 2L).descendingMap().watch(this::note)) {
            List.of(-2L, 2L, 1L, -1L).forEach(tick -> ticks.set(tick, "x"));
            assertThat(take(2)).containsExactly("PUT 1 x.", "PUT -1 x.");
        }
    }

    @Test
    void aWatchResumesAfterAVersionAndRefusesOneThatTheStoreNeverHad() throws InterruptedException {
        users.set("a", "1");
        long first = users.getVersioned("a").version();
        users.set("a", "2");
        long reached;
        try (Watch watch = users.watch(WatchStart.after(first), this::note)) {
            watch.caughtUp().join();
            reached = watch.version().orElseThrow();
        }
        users.delete("a");
        try (Watch unused = users.watch(WatchStart.after(reached), this::note)) {
            assertThat(take(2)).containsExactly("PUT a 2.", "DELETE a null.");
        }
        for (long start : new long[] {0, first - 1}) {
            try (Watch unused = users.watch(WatchStart.after(start), this::note)) {
                assertThat(take(3)).containsExactly("PUT a 1.", "PUT a 2.", "DELETE a null.");
            }
        }
        for (long unknown : new long[] {first - 2, Long.MAX_VALUE}) {
            assertThatThrownBy(() -> users.watch(WatchStart.after(unknown), this::note))
                    .isInstanceOf(HistoryLostException.class)
                    .hasMessageContaining("no change with version " + unknown);
        }
    }

    @Test
    void theContentsAndWhatFollowsRebuildTheMapWhileItChanges() {
        long seed = Long.getLong("seed", 17);
        System.out.println("seed " + seed);
        Random random = new Random(seed);
        StoreMap<String, String> direct = stores.backing().map("users", Codecs.string(), Codecs.string());
        IntStream.range(0, 5000).forEach(n -> direct.set("k" + n, "first"));
        Mirror mirror = new Mirror();
        try (Watch watch = users.watch(WatchStart.contents(), mirror)) {
            for (int i = 0; i < 10_000; i++) {
                String key = "k" + random.nextInt(6000);
                if (random.nextInt(4) == 0) {
                    direct.delete(key);
                } else {
                    direct.set(key, "v" + i);
                }
            }
            mirror.awaitEqualTo(direct, watch);
            watch.caughtUp().join();
        }
    }

    @Test
    void watchesThatComeAndGoMissNothingAmongAFloodOfOtherWrites() throws InterruptedException {
        StoreMap<Long, byte[]> flood = stores.backing().map("flood", Codecs.longs(), Codecs.bytes());
        try (Watch idle = users.watch(this::note)) {
            for (int round = 0; round < 5; round++) {
                StoreMap<Long, Long> rare = store.map("rare" + round, Codecs.longs(), Codecs.longs());
                BlockingQueue<Long> keys = new LinkedBlockingQueue<>();
                try (Watch watch = rare.watch(change -> keys.add(change.key()))) {
                    for (long key = 0; key < 3; key++) {
                        flood.putAll(Map.of(-1L, new byte[1], -2L, new byte[1]));
                        LongStream.range(0, 40).forEach(n -> flood.put(n, new byte[16 << 10]));
                        rare.put(key, key);
                        assertThat(keys.poll(1, TimeUnit.MINUTES)).isEqualTo(key);
                    }
                }
            }
            assertThat(seen).isEmpty();
        }
    }

    @Test
    void aReaderThatStandsStillHoldsUpNobodyAndThenGetsEverything() throws Exception {
        StoreMap<Long, byte[]> events = stores.backing().map("events", Codecs.longs(), Codecs.bytes());
        CompletableFuture<Void> go = new CompletableFuture<>();
        BlockingQueue<Long> slow = new LinkedBlockingQueue<>();
        BlockingQueue<Long> quick = new LinkedBlockingQueue<>();
        BlockingQueue<Long> ends = new LinkedBlockingQueue<>();
        StoreMap<Long, byte[]> watched = store.map("events", Codecs.longs(), Codecs.bytes());
        try (Watch stalled = watched.watch(change -> {
                    go.join();
                    slow.add(change.key());
                    if (change.endsTransaction()) {
                        ends.add(change.key());
                    }
                });
                Watch other = watched.watch(change -> quick.add(change.key()));
                AutoCloseable release = () -> go.complete(null)) {
            List<Long> written = new ArrayList<>();
            for (int round = 0; round < 10; round++) { // Each transaction is several pages long.
                Map<Long, byte[]> rows = new HashMap<>();
                IntStream.range(0, 100).forEach(n -> rows.put((long) written.size() + n, new byte[8 << 10]));
                stores.backing().transaction(tx -> {
                    tx.of(events).putAll(rows);
                    return null;
                });
                rows.keySet().stream().sorted().forEach(written::add);
            }
            Eventually.holds("the quick reader has all", () -> quick.size() >= written.size());
            go.complete(null);
            Eventually.holds("the slow reader has all", () -> ends.size() >= 10);

            assertThat(quick).containsExactlyInAnyOrderElementsOf(written);
            assertThat(slow).containsExactlyElementsOf(quick);
            List<Long> inOrder = List.copyOf(slow);
            assertThat(ends).map(inOrder::indexOf).allMatch(index -> index % 100 == 99);
        }
    }

    @Test
    void aLargeValueIsThatOfItsVersionUnlessOnlyAPartWasWritten() throws InterruptedException {
        String first = "1".repeat(5 << 20);
        String second = "2".repeat(100 << 10);
        try (RespClient client = connect()) {
            users.set("big", first);
            users.set("big", second);
            client.call("APPEND", "users:big", "x");
            client.call("APPEND", "users:big", "y");
        }
        BlockingQueue<String> values = new LinkedBlockingQueue<>();
        try (Watch unused = users.watch(WatchStart.after(0), change -> values.add(change.value()))) {
            for (String expected : List.of(first, second, second + "xy", second + "xy")) {
                assertThat(values.take().equals(expected)).isTrue();
            }
        }
    }

    @Test
    void aCollectionIsAPutWithoutAValueWhichAMapLeavesOut() throws InterruptedException {
        BlockingQueue<String> raw = new LinkedBlockingQueue<>();
        try (Watch typed = users.watch(this::note);
                Watch bytes = store.watch(
                        bytes("users:"),
                        change -> raw.add(
                                text(change.key()) + " " + change.type().orElseThrow() + " " + text(change.value())));
                RespClient client = connect()) {
            client.call("MULTI");
            client.call("SET", "users:a", "1");
            client.call("RPUSH", "users:l", "e".repeat(20_000), "f");
            client.call("EXEC");

            assertThat(List.of(raw.take(), raw.take())).containsExactly("users:a string 1", "users:l list null");
            assertThat(take(1)).containsExactly("PUT a 1.");
        }
    }

    @Test
    void aWatchSaysWhyItEnded() {
        IllegalStateException thrown = new IllegalStateException("from the listener");
        Watch throwing = users.watch(change -> {
            throw thrown;
        });
        CompletableFuture<Void> thrownEnd = throwing.ended();
        Watch closed = users.watch(this::note);
        Watch open = users.watch(change -> {});
        closed.close();
        users.set("a", "1");
        assertThatThrownBy(thrownEnd::join).hasCause(thrown);
        closed.ended().join();
        assertThat(seen).isEmpty();
        assertThatThrownBy(() -> store.transaction(tx -> tx.of(users).watch(this::note)))
                .isInstanceOf(UnsupportedOperationException.class);

        store.close();
        assertThatThrownBy(open.ended()::join).hasCauseInstanceOf(StoreClosedException.class);
        assertThatThrownBy(() -> users.watch(this::note)).isInstanceOf(StoreClosedException.class);
    }

    private RespClient connect() {
        return RespClient.connect(
                stores.backing().publish(0, EmbeddedStore.NO_HTTP).port());
    }

    private void note(Change<?, String> change) {
        seen.add(change.kind() + " " + change.key() + " " + change.value() + (change.endsTransaction() ? "." : ","));
    }

    private List<String> take(int count) throws InterruptedException {
        List<String> taken = new ArrayList<>();
        while (taken.size() < count) {
            taken.add(seen.take());
        }
        return taken;
    }
}
