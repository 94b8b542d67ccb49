package dev.tapekv.internal.soak;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Overwrites and deletes on a real server that is killed at random. After each kill the folder must verify and the
 * contents match a model, and the folder must stay bounded. Any {@code -Dsoak.seconds} selects the long form.
 */
class SoakTest {
    private static final long SECONDS_ASKED = Long.getLong("soak.seconds", 0);
    private static final boolean LONG_FORM = SECONDS_ASKED > 0;
    private static final long SEED = Long.getLong("soak.seed", LONG_FORM ? new Random().nextLong() : 1);
    /** 0 for as many as the server takes. */
    private static final long WRITES_PER_SECOND = Long.getLong("soak.rate", LONG_FORM ? 20_000 : 0);

    private static final int MEAN_LIFE_MILLIS = Integer.getInteger("soak.lifeMillis", LONG_FORM ? 12_000 : 700);
    private static final int MIN_KILLS = LONG_FORM ? 1 : 2;
    /** The last moments before a kill are at full speed, so that it finds the server at work. */
    private static final long SPRINT_NANOS = MILLISECONDS.toNanos(100);

    private static final long WARM_UP_NANOS = SECONDS.toNanos(3);
    private static final int BATCHES_PER_WINDOW = 16;
    private static final long SLACK_BYTES = 64 << 20;
    /** While writes go on, compacted segments wait for a force before they are deleted, and a force can be slow. */
    private static final long LAG_BYTES = 256 << 20;

    @TempDir
    Path folder;

    private final Random random = new Random(SEED);
    private final Workload workload = LONG_FORM ? new Workload(SEED, 100_000, 500) : new Workload(SEED, 1000, 8000);
    private final Timings timings = new Timings();
    private int kills;
    private int killsWhileStarting;
    private long peakFolderBytes;
    private double peakShareOfBound;

    @Test
    void diskUseStaysBoundedAndNothingAcknowledgedIsLost() throws IOException {
        System.out.println("soak: seed " + SEED);
        long endNanos = System.nanoTime() + SECONDS.toNanos(SECONDS_ASKED);
        // Without compaction the folder would be far past its bound by then.
        while (System.nanoTime() < endNanos || kills < MIN_KILLS || workload.writtenBytes() < 2 * boundBytes()) {
            live();
            assertThat(StoreChecker.verify(folder, DamageListener.IGNORED).damages())
                    .isZero();
            if (LONG_FORM && random.nextInt(4) == 0) {
                killWhileStarting();
            }
        }
        try (ServerProcess server = ServerProcess.serve(folder);
                RespClient client = server.connect()) {
            workload.checkContents(client);
            Eventually.holds("the folder is within its bound", () -> folderBytes() < boundBytes());
            assertThat(server.stop()).isZero();
        }
        assertThat(StoreChecker.verify(folder, DamageListener.IGNORED).damages())
                .isZero();
        report();
    }

    private void live() {
        boolean syncAlways = kills % 4 == 3;
        List<String> jvmOptions = List.of("-Xmx128m", "-XX:TieredStopAtLevel=" + (LONG_FORM ? 4 : 1));
        try (ServerProcess server =
                        ServerProcess.serve(jvmOptions, folder, "--sync", syncAlways ? "always" : "everysec");
                RespClient client = server.connect()) {
            workload.checkContents(client);
            long lifeNanos = MILLISECONDS.toNanos(MEAN_LIFE_MILLIS / 4 + random.nextInt(MEAN_LIFE_MILLIS * 3 / 2));
            long startNanos = System.nanoTime();
            CompletableFuture<Void> kill = CompletableFuture.runAsync(() -> {
                pauseUntil(startNanos + lifeNanos);
                server.kill();
            });
            try {
                writeUntilDisconnected(
                        client, startNanos, startNanos + lifeNanos - SPRINT_NANOS, LONG_FORM && !syncAlways);
            } catch (UncheckedIOException disconnected) {
                assertThat(System.nanoTime() - startNanos)
                        .as("the server lives until it is killed: %s", server.err())
                        .isGreaterThanOrEqualTo(lifeNanos);
            } finally {
                kill.join();
            }
            kills++;
        }
    }

    private void writeUntilDisconnected(RespClient client, long startNanos, long sprintNanos, boolean timed) {
        long[] roundTripNanos = new long[BATCHES_PER_WINDOW];
        String compactedBefore = "";
        for (long writes = 0; ; ) {
            for (int i = 0; i < BATCHES_PER_WINDOW; i++, writes += Workload.BATCH_WRITES) {
                if (WRITES_PER_SECOND > 0) {
                    pauseUntil(Math.min(sprintNanos, startNanos + SECONDS.toNanos(writes) / WRITES_PER_SECOND));
                }
                roundTripNanos[i] = workload.writeBatch(client);
            }
            if (timed) {
                String compacted = compactedBytes(client);
                if (System.nanoTime() - startNanos > WARM_UP_NANOS) {
                    timings.add(!compacted.equals(compactedBefore), roundTripNanos);
                }
                compactedBefore = compacted;
            }
            checkFolderSize();
        }
    }

    private static String compactedBytes(RespClient client) {
        return client.text("INFO")
                .lines()
                .filter(line -> line.contains("compacted_bytes"))
                .findAny()
                .orElseThrow();
    }

    private void killWhileStarting() {
        Map<String, String> freePorts = Map.of("TAPEKV_PORT", "0", "TAPEKV_HTTP_PORT", "0");
        try (ServerProcess server =
                ServerProcess.launch(List.of(), freePorts, List.of("serve", "--data", folder.toString()))) {
            pauseUntil(System.nanoTime() + MILLISECONDS.toNanos(300 + random.nextInt(1500)));
            killsWhileStarting += server.out().contains("is ready") ? 0 : 1;
        }
    }

    /** What is promised once writes settle. */
    private long boundBytes() {
        return 2 * workload.liveBytes() + SLACK_BYTES;
    }

    /** By the files' lengths, holes included. */
    private long folderBytes() {
        return Arrays.stream(folder.toFile().listFiles())
                .mapToLong(File::length)
                .sum();
    }

    private void checkFolderSize() {
        long folderBytes = folderBytes();
        assertThat(folderBytes).as("the folder's size").isLessThan(boundBytes() + LAG_BYTES);
        peakFolderBytes = Math.max(peakFolderBytes, folderBytes);
        peakShareOfBound = Math.max(peakShareOfBound, (double) folderBytes / boundBytes());
    }

    private static void pauseUntil(long nanos) {
        while (System.nanoTime() < nanos) {
            LockSupport.parkNanos(nanos - System.nanoTime());
        }
    }

    private void report() {
        System.out.printf(
                "soak: %,d writes (%,d MiB), %d kills under load and %d while starting; contents matched after each%n",
                workload.writes(), workload.writtenBytes() >> 20, kills, killsWhileStarting);
        System.out.printf(
                "soak: %d MiB of keys and values; the folder peaked at %d MiB, and at %.0f%% of its bound%n",
                workload.liveBytes() >> 20, peakFolderBytes >> 20, 100 * peakShareOfBound);
        timings.print();
    }
}
