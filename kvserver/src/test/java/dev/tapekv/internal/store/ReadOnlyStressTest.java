package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.KeyRange;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.disk.ReaderLease;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * An owner and two readers in processes of their own, with cleaning, checkpoints, and kills and stops on both sides. The
 * owner writes rows of keys in transactions, and notes each one's number in a shared file once it has returned. For a long
 * run at full speed, set {@code -Drounds=N}.
 */
@Tag("waits")
class ReadOnlyStressTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 1);
    private static final boolean IS_LONG = ROUNDS > 1;
    private static final Duration LEASE = Duration.ofMillis(400);

    private static final int ROWS = 500;
    private static final int COLUMNS = 3;
    private static final long ROLLED_BACK = -1;
    private static final int OWNER = 0;
    private static final int READERS = 2;

    // Places in the shared file. The rows' numbers come first.
    private static final int CLEANED = ROWS;
    private static final int PROGRESS = ROWS + 1;

    @TempDir
    Path root;

    private final ServerProcess[] processes = new ServerProcess[1 + READERS];
    private Random random;
    private ByteBuffer shared;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each wait has its own limit.
    void noReaderSeesATornStaleOrUncommittedValue() throws Exception {
        long seed = Long.getLong("seed", System.nanoTime());
        System.out.println("seed " + seed);
        random = new Random(seed);
        shared = share(root);
        try {
            for (int number = 0; number < processes.length; number++) {
                start(number);
                awaitProgress();
            }
            for (int round = 0; round < ROUNDS; round++) {
                int reader = 1 + random.nextInt(READERS);
                for (int stop = 0; stop < (IS_LONG ? 4 : 1); stop++) {
                    long emptied = emptiedFiles();
                    stopUntil(reader, "the owner has emptied a file", () -> emptiedFiles() > emptied);
                }
                long reads = get(shared, PROGRESS + reader);
                stopUntil(OWNER, "a reader gets on", () -> get(shared, PROGRESS + reader) > reads + 1000);
                killAndStart(OWNER);
                killAndStart(reader);
            }
            System.out.println(get(shared, PROGRESS) + " transactions, "
                    + (get(shared, PROGRESS + 1) + get(shared, PROGRESS + 2)) + " reads, " + get(shared, CLEANED)
                    + " segments cleaned, " + emptiedFiles() + " emptied under a stopped reader");
        } finally {
            Arrays.stream(processes).filter(Objects::nonNull).forEach(ServerProcess::close);
        }
    }

    private void start(int number) {
        List<String> options = List.of("-Xmx64m", "-Drounds=" + ROUNDS, "-XX:TieredStopAtLevel=" + (IS_LONG ? 4 : 1));
        List<String> arguments = List.of(root.toString(), Integer.toString(number), Long.toString(random.nextLong()));
        processes[number] =
                ServerProcess.launch(number == OWNER ? Owner.class : Reader.class, options, Map.of(), arguments);
    }

    private void killAndStart(int number) {
        processes[number].close();
        start(number);
        awaitProgress();
    }

    private void stopUntil(int number, String what, BooleanSupplier condition) throws Exception {
        signal("STOP", processes[number]);
        Eventually.holds(what, condition);
        signal("CONT", processes[number]);
        awaitProgress();
    }

    private long emptiedFiles() {
        try {
            return ByteBuffer.wrap(Files.readAllBytes(root.resolve("store").resolve(ReaderLease.FILE)))
                    .getLong();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void signal(String name, ServerProcess target) throws Exception {
        String command = "kill -" + name + " " + target.process().pid();
        assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();
    }

    private void awaitProgress() {
        for (int number = 0; number < processes.length && processes[number] != null; number++) {
            ServerProcess process = processes[number];
            int place = PROGRESS + number;
            long before = get(shared, place);
            Eventually.holds("process " + number + " gets on", () -> {
                assertThat(process.process().isAlive())
                        .as(() -> process.out() + process.err())
                        .isTrue();
                return get(shared, place) > before + 1000;
            });
        }
    }

    private static ByteBuffer share(Path root) throws IOException {
        try (FileChannel file = FileChannel.open(
                root.resolve("shared"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return file.map(FileChannel.MapMode.READ_WRITE, 0, (PROGRESS + 1L + READERS) * Long.BYTES);
        }
    }

    private static long get(ByteBuffer shared, int place) {
        VarHandle.fullFence();
        long value = shared.getLong(place * Long.BYTES);
        VarHandle.fullFence();
        return value;
    }

    private static void set(ByteBuffer shared, int place, long value) {
        VarHandle.fullFence();
        shared.putLong(place * Long.BYTES, value);
    }

    private static byte[] key(int row, int column) {
        return ByteBuffer.allocate(5).putInt(row).put((byte) column).array();
    }

    /** The number, over and over. Now and then a value is large enough to be kept in chunks. */
    private static byte[] value(long number) {
        ByteBuffer value =
                ByteBuffer.allocate(Long.BYTES * (number % 499 == 0 ? 10_000 : 1 + Math.floorMod(number, 60)));
        while (value.hasRemaining()) {
            value.putLong(number);
        }
        return value.array();
    }

    static final class Owner {
        public static void main(String[] arguments) throws IOException {
            ByteBuffer shared = share(Path.of(arguments[0]));
            Random random = new Random(Long.parseLong(arguments[2]));
            Store store = Store.open(
                    new LocalDisk(Path.of(arguments[0], "store"), LEASE),
                    new StoreOptions().segmentBytes(64 << 10).historyBytes(0));
            long cleanedBefore = get(shared, CLEANED);
            for (long number = get(shared, PROGRESS) + 2; ; number++) {
                set(shared, PROGRESS, number);
                int row = random.nextInt(random.nextBoolean() ? ROWS : ROWS / 20);
                try (WriteAccess access = store.write()) {
                    access.begin();
                    for (int column = 0; column < COLUMNS; column++) {
                        access.put(Slice.of(key(row, column)), Slice.of(value(number)));
                        maybeRollBack(access, random);
                    }
                    access.commit();
                    maybeRollBack(access, random);
                }
                set(shared, row, number);
                if (number % 16 == 0) {
                    set(shared, CLEANED, cleanedBefore + store.stats().compactedSegments());
                    LockSupport.parkNanos(IS_LONG ? 200_000 : 2_000_000);
                }
                if (number % 700 == 0) {
                    store.checkpoint(() -> {});
                }
            }
        }

        private static void maybeRollBack(WriteAccess access, Random random) {
            if (random.nextInt(8) == 0) {
                access.begin();
                access.put(Slice.of(key(random.nextInt(ROWS), 0)), Slice.of(value(ROLLED_BACK)));
                access.rollback();
            }
        }
    }

    static final class Reader {
        public static void main(String[] arguments) throws IOException {
            ByteBuffer shared = share(Path.of(arguments[0]));
            int place = PROGRESS + Integer.parseInt(arguments[1]);
            Random random = new Random(Long.parseLong(arguments[2]));
            EmbeddedStore store = EmbeddedStore.builder(Path.of(arguments[0], "store"))
                    .readOnly(true)
                    .open();
            long[] seen = new long[ROWS];
            for (long reads = get(shared, place); ; set(shared, place, ++reads)) {
                int row = random.nextInt(random.nextBoolean() ? ROWS : ROWS / 20);
                long least = Math.max(seen[row], get(shared, row));
                List<byte[]> values = new ArrayList<>();
                if (random.nextBoolean()) {
                    store.getAll(List.of(key(row, 0), key(row, 1), key(row, 2))).stream()
                            .filter(value -> value != null)
                            .forEach(values::add);
                } else {
                    store.range(KeyRange.between(key(row, 0), key(row + 1, 0)), 10)
                            .forEach(item -> values.add(item.value()));
                }
                seen[row] =
                        values.isEmpty() ? 0 : ByteBuffer.wrap(values.get(0)).getLong();
                byte[] whole = value(seen[row]);
                boolean isWhole = values.size() == (seen[row] == 0 ? 0 : COLUMNS)
                        && values.stream().allMatch(value -> Arrays.equals(value, whole));
                if (seen[row] < least || !isWhole) {
                    throw new AssertionError(
                            "row " + row + " gave " + seen[row] + ", not all of " + least + " or later");
                }
                if (reads % (IS_LONG ? 1024 : 16) == 0) {
                    LockSupport.parkNanos(1_000_000);
                }
            }
        }
    }
}
