package dev.tapekv.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Codecs;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.StoreMap;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.ServerProcess;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A process is killed while typed transactions commit. Each is there whole or not at all, and none acknowledged is lost. */
@Timeout(120)
class KilledTransactionsTest {
    private static final int SMALL_ROUNDS = 3;
    /** More than the small rounds need, and a part of what the next one does. */
    private static final long KILL_AT_FOLDER_BYTES = 16 << 20;

    @TempDir
    Path data;

    @Test
    void inAProgramThatEmbedsTheStore() {
        try (ServerProcess program =
                ServerProcess.launch(Rounds.class, List.of(), Map.of(), List.of(data.toString()))) {
            killDuringACommit(program, () -> program.out().length());
            assertWhole(program.out().length());
        }
    }

    @Test
    void inAServer() {
        AtomicLong acknowledged = new AtomicLong();
        CompletableFuture<Void> writer;
        try (ServerProcess server = ServerProcess.serve(data);
                RemoteStore client = RemoteStore.builder("tapekv://127.0.0.1:" + server.port())
                        .timeout(Duration.ofMinutes(1))
                        .connect()) {
            writer = CompletableFuture.runAsync(() -> new Rounds(client).commitForEver(acknowledged::set));
            killDuringACommit(server, acknowledged::get);
        }
        Eventually.holds("the writer has failed", writer::isDone);
        assertWhole(acknowledged.get());
    }

    private void killDuringACommit(ServerProcess process, LongSupplier acknowledged) {
        Eventually.holds("the small rounds are done", () -> acknowledged.getAsLong() >= SMALL_ROUNDS);
        Eventually.holds(
                "a large commit is under way",
                () -> Stream.of(data.toFile().listFiles())
                                .mapToLong(File::length)
                                .sum()
                        > KILL_AT_FOLDER_BYTES);
        process.kill();
    }

    private void assertWhole(long acknowledged) {
        try (KeyValueStore store = EmbeddedStore.open(data)) {
            Rounds found = new Rounds(store);
            long rounds = found.totals.get("rounds");
            assertThat(rounds).isBetween(acknowledged, acknowledged + 1);
            assertThat(List.copyOf(found.open.keySet())).isEqualTo(Rounds.ordersOf(rounds));
            assertThat(found.shipped.size()).isEqualTo((rounds - 1) * Rounds.ORDERS);
        }
    }

    /** Each round ships the open orders, opens as many new ones, and counts itself. */
    static final class Rounds {
        static final int ORDERS = 100;
        private static final int LARGE_ORDER_BYTES = 400 << 10;

        final KeyValueStore store;
        final SortedStoreMap<Long, byte[]> open;
        final StoreMap<Long, String> shipped;
        final StoreMap<String, Long> totals;

        Rounds(KeyValueStore store) {
            this.store = store;
            open = store.sortedMap("open", OrderedCodecs.longs(), Codecs.bytes());
            shipped = store.map("shipped", Codecs.longs(), Codecs.string());
            totals = store.map("totals", Codecs.string(), Codecs.longs());
        }

        /** Prints a dot for each round. */
        public static void main(String[] arguments) {
            new Rounds(EmbeddedStore.open(Path.of(arguments[0]))).commitForEver(round -> {
                System.out.print('.');
                System.out.flush();
            });
        }

        static List<Long> ordersOf(long round) {
            return LongStream.range(round * ORDERS, (round + 1) * ORDERS)
                    .boxed()
                    .toList();
        }

        void commitForEver(LongConsumer onCommit) {
            while (true) {
                long committed = store.transaction(tx -> {
                    tx.of(open).keySet().forEach(id -> tx.of(shipped).set(id, ""));
                    tx.of(open).clear();
                    long round = tx.of(totals).merge("rounds", 1L, Long::sum);
                    byte[] order = new byte[round <= SMALL_ROUNDS ? 1 : LARGE_ORDER_BYTES];
                    ordersOf(round).forEach(id -> tx.of(open).set(id, order));
                    return round;
                });
                onCommit.accept(committed);
            }
        }
    }
}
