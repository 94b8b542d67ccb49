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
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A process is killed while typed transactions commit. Each is there whole or not at all, and none acknowledged is lost. */
@Timeout(120)
class KilledTransactionsTest {
    private static final int ROUNDS_BEFORE_KILL = 10;

    @TempDir
    Path data;

    @Test
    void inAProgramThatEmbedsTheStore() {
        long rounds = 0;
        for (int kill = 0; kill < 3; kill++) {
            try (ServerProcess program =
                    ServerProcess.launch(Rounds.class, List.of(), Map.of(), List.of(data.toString()))) {
                Eventually.holds("it has committed", () -> program.out().length() >= ROUNDS_BEFORE_KILL);
                program.kill();
                rounds = assertWhole(rounds + program.out().length());
            }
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
            Eventually.holds("it has committed", () -> acknowledged.get() >= ROUNDS_BEFORE_KILL);
            server.kill();
        }
        Eventually.holds("the writer has failed", writer::isDone);
        assertWhole(acknowledged.get());
    }

    /** Returns how many rounds the store holds. */
    private long assertWhole(long acknowledged) {
        try (KeyValueStore store = EmbeddedStore.open(data)) {
            Rounds found = new Rounds(store);
            long rounds = found.totals.get("rounds");
            assertThat(rounds).isBetween(acknowledged, acknowledged + 1);
            assertThat(List.copyOf(found.open.keySet())).isEqualTo(Rounds.ordersOf(rounds));
            assertThat(found.shipped.size()).isEqualTo((rounds - 1) * Rounds.ORDERS);
            return rounds;
        }
    }

    /** Each round ships the open orders, opens as many new ones, and counts itself. */
    static final class Rounds {
        static final int ORDERS = 100;
        /** Long, so that much of the time goes into the commit. */
        private static final byte[] ORDER = new byte[4 << 10];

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
                    ordersOf(round).forEach(id -> tx.of(open).set(id, ORDER));
                    return round;
                });
                onCommit.accept(committed);
            }
        }
    }
}
