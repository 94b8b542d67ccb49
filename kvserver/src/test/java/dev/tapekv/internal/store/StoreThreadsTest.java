package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.StoreClosedException;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.StoreOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreThreadsTest {
    private static final int PAIRS = 50;

    @TempDir
    Path folder;

    /** Each write changes a pair of keys together, so a reader that sees them differ has overlapped a writer. */
    @ParameterizedTest(name = "sync always: {0}")
    @ValueSource(booleans = {false, true})
    @Timeout(120)
    void interruptedReadersAndWritersRunBesideCompactionUntilAClose(boolean syncAlways) throws Exception {
        StoreOptions options = new StoreOptions().syncAlways(syncAlways);
        options.segmentBytes(32 << 10);
        Store store = Store.open(folder, options);
        AtomicInteger reads = new AtomicInteger();
        List<Thread> threads = new ArrayList<>();
        ExecutorService pool = Executors.newCachedThreadPool(task -> {
            threads.add(new Thread(task));
            return threads.get(threads.size() - 1);
        });
        List<Future<?>> tasks = new ArrayList<>();
        for (int seed = 0; seed < 2; seed++) {
            Random random = new Random(seed);
            tasks.add(pool.submit(() -> untilClosed(() -> writePair(store, random))));
            tasks.add(pool.submit(() -> untilClosed(() -> checkPair(store, reads.incrementAndGet() % PAIRS))));
        }
        while ((store.stats().compactedSegments() < 50 || reads.get() < 1000)
                && tasks.stream().noneMatch(Future::isDone)) {
            threads.forEach(Thread::interrupt);
            Thread.sleep(1);
        }
        store.close();
        for (Future<?> task : tasks) {
            task.get();
        }
        pool.shutdown();

        try (Store reopened = Store.open(folder, options)) {
            for (int pair = 0; pair < PAIRS; pair++) {
                checkPair(reopened, pair);
            }
            assertThat(reopened.stats().keys()).isEqualTo(2 * PAIRS);
        }
    }

    private static void untilClosed(Runnable action) {
        try {
            while (true) {
                action.run();
            }
        } catch (StoreClosedException expected) {
            // The only exception that is allowed.
        }
    }

    private static void writePair(Store store, Random random) {
        int pair = random.nextInt(PAIRS);
        Slice value = Slice.of(Long.toString(random.nextLong()).repeat(50));
        try (WriteAccess access = store.write()) {
            access.put(Slice.of("left" + pair), value);
            access.put(Slice.of("right" + pair), value);
        }
        store.awaitDurable(store.ticket());
    }

    private static void checkPair(Store store, int pair) {
        Entry left = new Entry();
        Entry right = new Entry();
        try (ReadAccess access = store.read()) {
            boolean present = access.get(Slice.of("left" + pair), left);
            assertThat(access.get(Slice.of("right" + pair), right)).isEqualTo(present);
            assertThat(!present || left.value().sameBytes(right.value())).isTrue();
        }
    }
}
