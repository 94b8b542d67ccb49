package dev.tapekv.bench.cost;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.HdrHistogram.Histogram;

/** A server whose log has been dropped from the page cache, with one client on hot keys and one on cold ones. */
final class ColdReads {
    private static final int VALUE_BYTES = 1000;
    private static final int HOT_KEYS = 100;
    private static final int LOAD_PIPELINE = 500;
    private static final String ALONE = "TapeKV, alone";
    private static final String BESIDE = "TapeKV, beside cold reads";

    private final Run run;
    private final int keyCount;
    private final Path folder;

    ColdReads(Run run) throws IOException {
        this.run = run;
        keyCount = keyCount(run.options());
        folder = run.newFolder("cold");
    }

    static int keyCount(Options options) {
        return options.count(2_000_000, 20_000);
    }

    void measure() throws Exception {
        load();
        Metric bytes = run.report()
                .metric("Read from the disk for a cold GET", Unit.BYTES)
                .limit(Server.TAPEKV, 32 << 10);
        Metric p99 = run.report()
                .metric("p99 of a client on hot keys", Unit.NANOSECONDS)
                .target(BESIDE, 3, ALONE);
        Metric time = run.report().metric("A cold GET", Unit.NANOSECONDS);
        int coldGets = keyCount / 200;
        for (int round = 1; round <= run.options().rounds(); round++) {
            run.progress("Cold reads, round " + round);
            for (Path file : Folders.files(folder)) {
                if (file.toString().endsWith(".tape")) {
                    run.start("dd", Cores.ANY, List.of("dd", "if=" + file, "iflag=nocache", "count=0"))
                            .output();
                }
            }
            Server server = start();
            try (RespClient hot = server.connect()) {
                // With both kinds of read, or the first cold ones would have the compiler take the server's core.
                Random random = new Random(round);
                CompletableFuture<Long> warmUp =
                        CompletableFuture.supplyAsync(() -> readCold(server, random, 5 * coldGets));
                readHot(hot, () -> !warmUp.isDone());
                warmUp.join();
                readHot(hot, forNanos(run.options().turnLength(2, 0.1).toNanos()));
                p99.add(
                        ALONE,
                        readHot(hot, forNanos(run.options().turnLength(2, 0.1).toNanos())));
                long bytesBefore = server.child().diskReadBytes();
                CompletableFuture<Long> cold = CompletableFuture.supplyAsync(() -> readCold(server, random, coldGets));
                p99.add(BESIDE, readHot(hot, () -> !cold.isDone()));
                time.add(Server.TAPEKV, (double) cold.join() / coldGets);
                bytes.add(Server.TAPEKV, (double) (server.child().diskReadBytes() - bytesBefore) / coldGets);
            } finally {
                server.child().close();
            }
        }
        run.report().checked("Every GET gave its key's value.");
        run.report().note("Each client waits for one reply before its next request. On tmpfs, no read is cold.");
    }

    private Server start() throws Exception {
        return Server.startTapeKv(run, Cores.SERVER, folder, List.of(), List.of());
    }

    private void load() throws Exception {
        Server server = start();
        try (RespClient client = server.connect()) {
            for (int first = 0; first < keyCount; first += LOAD_PIPELINE) {
                int end = Math.min(keyCount, first + LOAD_PIPELINE);
                for (int key = first; key < end; key++) {
                    client.send("SET", Integer.toString(key), valueOf(key));
                }
                for (int key = first; key < end; key++) {
                    client.reply();
                }
            }
        } finally {
            server.child().close();
        }
    }

    private static String valueOf(int key) {
        return Integer.toString(1_000_000_000 + key).repeat(VALUE_BYTES / 10);
    }

    private static BooleanSupplier forNanos(long nanos) {
        long startNanos = System.nanoTime();
        return () -> System.nanoTime() - startNanos < nanos;
    }

    /** Returns the 99th percentile. */
    private static double readHot(RespClient client, BooleanSupplier goOn) throws IOException {
        Histogram nanos = new Histogram(3);
        for (int key = 0; goOn.getAsBoolean(); key = (key + 1) % HOT_KEYS) {
            nanos.recordValue(get(client, key));
        }
        return (double) nanos.getValueAtPercentile(99);
    }

    private long readCold(Server server, Random random, int gets) {
        try (RespClient client = server.connect()) {
            long nanos = 0;
            for (int i = 0; i < gets; i++) {
                nanos += get(client, random.nextInt(keyCount));
            }
            return nanos;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns how long it took. */
    private static long get(RespClient client, int key) throws IOException {
        long startNanos = System.nanoTime();
        String value = client.call("GET", Integer.toString(key));
        long nanos = System.nanoTime() - startNanos;
        BenchFailure.check(value.equals(valueOf(key)), "a GET gave another value");
        return nanos;
    }
}
