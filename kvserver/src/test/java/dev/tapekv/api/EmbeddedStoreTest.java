package dev.tapekv.api;

import static dev.tapekv.api.Stores.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.tapekv.Codecs;
import dev.tapekv.DamagedDataException;
import dev.tapekv.Decoder;
import dev.tapekv.KeyRange;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.embedded.Publication;
import dev.tapekv.internal.testing.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class EmbeddedStoreTest {
    private static final byte[] KEY = bytes("key");

    @TempDir
    Path folder;

    @Test
    void readsIntoTheCallersBuffers() {
        try (EmbeddedStore store = EmbeddedStore.open(folder)) {
            byte[][] keys = IntStream.range(0, 70).mapToObj(i -> bytes("k" + i)).toArray(byte[][]::new);
            IntStream.range(1, 70).forEach(i -> store.put(keys[i], filled(i == 69 ? 100_000 : i, i)));
            byte[][] buffers = new byte[70][68];
            buffers[68] = new byte[67];
            buffers[69] = new byte[100_000];
            int[] lengths = new int[70];
            store.readAll(keys, buffers, lengths);

            assertThat(lengths).startsWith(EmbeddedStore.ABSENT, 1, 2).endsWith(67, 68, 100_000);
            assertThat(IntStream.range(1, 68)).allMatch(i -> Arrays.equals(buffers[i], 0, i, filled(i, i), 0, i));
            assertThat(buffers[68]).containsOnly(0);
            assertThat(buffers[69]).containsOnly(69);
            assertThat(store.read(keys[0], buffers[0])).isEqualTo(EmbeddedStore.ABSENT);
            assertThat(store.read(keys[2], buffers[0])).isEqualTo(2);
            assertThat(buffers[0]).startsWith(2, 2, 0);
            assertThatIllegalArgumentException().isThrownBy(() -> store.readAll(keys, buffers, new int[1]));
        }
    }

    @Test
    void readsAllocateNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (EmbeddedStore store = EmbeddedStore.open(folder)) {
            store.put(KEY, new byte[100]);
            byte[][] keys = {KEY, bytes("absent"), KEY};
            byte[][] buffers = new byte[3][100];
            int[] lengths = new int[3];
            Decoder<byte[]> reusing = (bytes, offset, length) -> buffers[0];
            int rounds = 10_000;
            long before = 0;
            for (int round = -100; round < rounds; round++) {
                before = round == 0 ? threads.getCurrentThreadAllocatedBytes() : before;
                store.read(KEY, buffers[0]);
                store.get(KEY, reusing);
                store.readAll(keys, buffers, lengths);
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rounds);
        }
    }

    @ParameterizedTest(name = "syncAlways {0}")
    @ValueSource(booleans = {false, true})
    void anInterruptedCallerIsServedAndStaysInterrupted(boolean syncAlways) {
        Thread.currentThread().interrupt();
        try {
            try (EmbeddedStore store =
                    EmbeddedStore.builder(folder).syncAlways(syncAlways).open()) {
                IntStream.range(0, 10).forEach(i -> store.put(KEY, filled(1 << 20, i))); // Past the end of a file.
                store.async().put(bytes("async"), KEY).join();
            }
            try (EmbeddedStore store = EmbeddedStore.open(folder)) {
                assertThat(store.get(KEY)).hasSize(1 << 20).startsWith(9);
            }
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void interruptsAndACloseAmidCallsCostOnlyAnException() throws InterruptedException {
        for (int round = 0; round < 3; round++) {
            EmbeddedStore store = EmbeddedStore.open(folder);
            store.put(KEY, filled(200_000, 1));
            List<Runnable> calls = List.of(
                    () -> assertThat(Arrays.equals(store.get(KEY), filled(200_000, 1)))
                            .isTrue(),
                    () -> store.put(KEY, filled(200_000, 1)),
                    () -> assertThat(store.scan(KEY)).hasSize(1),
                    () -> assertThat(store.async().contains(KEY).join()).isTrue());
            CountDownLatch underWay = new CountDownLatch(calls.size());
            List<Thread> threads = new ArrayList<>();
            List<CompletableFuture<Void>> ends = calls.stream()
                    .map(call -> CompletableFuture.runAsync(
                            () -> repeat(call, underWay), task -> threads.add(new Thread(task))))
                    .toList();
            threads.forEach(Thread::start);
            while (underWay.getCount() > 0 && ends.stream().noneMatch(CompletableFuture::isDone)) {
                threads.forEach(Thread::interrupt);
                Thread.sleep(1);
            }
            store.close();
            ends.forEach(end -> assertThatThrownBy(end::join).hasCauseInstanceOf(StoreClosedException.class));
        }
    }

    @Test
    void aFolderHasOneOwner() {
        try (EmbeddedStore store = EmbeddedStore.open(folder)) {
            assertThatThrownBy(() -> EmbeddedStore.open(folder)).hasMessageContaining(folder.toString());
            store.put(KEY, KEY);
        }
    }

    @ParameterizedTest
    @EnumSource
    void damageIsReportedAndSparesOtherKeys(Stores.Kind kind) throws IOException {
        try (Stores stores = kind.open(folder)) {
            KeyValueStore store = stores.store();
            store.put(KEY, bytes("soon damaged"));
            store.put(bytes("sound"), KEY);
            damage("soon damaged");
            List<byte[]> shown = new ArrayList<>();
            assertThatThrownBy(() -> store.get(KEY)).isInstanceOf(DamagedDataException.class);
            assertThatThrownBy(() -> store.keys(new byte[0]).forEach(shown::add))
                    .isInstanceOf(DamagedDataException.class);
            assertThat(shown).containsExactly(bytes("sound"));
            store.put(KEY, KEY);
            assertThat(store.keys(new byte[0])).hasSize(2);
        }
    }

    @Test
    void oneLinePublishesOverTcpAndHttp() throws IOException {
        try (EmbeddedStore store = EmbeddedStore.open(folder)) {
            store.put(KEY, bytes("seen from outside"));
            Publication published = store.publish(0, 0);
            try (InputStream http = URI.create("http://127.0.0.1:" + published.httpPort() + "/kv/key")
                            .toURL()
                            .openStream();
                    RemoteStore remote = RemoteStore.connect(Stores.url(published.port()))) {
                assertThat(http).hasContent("seen from outside");
                assertThat(remote.delete(KEY)).isTrue();
            }
            assertThatThrownBy(() -> store.publish(published.port(), 0)).isInstanceOf(TapeKvException.class);
            published.close();
            assertThatThrownBy(() -> RemoteStore.connect(Stores.url(published.port())))
                    .isInstanceOf(TapeKvException.class);
            assertThat(store.contains(KEY)).isFalse();
        }
    }

    @Test
    void aProgramNeedsNoFlagsHearsNothingAndExitsWithoutClosing() {
        try (ServerProcess program =
                ServerProcess.launch(Forgetful.class, List.of(), Map.of(), List.of(folder.toString()))) {
            assertThat(program.awaitExit()).as(program.err()).isZero();
            assertThat(program.out() + program.err()).isEmpty();
        }
        try (EmbeddedStore store = EmbeddedStore.open(folder)) {
            assertThat(store.map(Codecs.string(), Codecs.string()))
                    .containsOnlyKeys("point", "async", "remote", "flags")
                    .containsEntry("point", "{\"x\":1,\"y\":2}")
                    .hasEntrySatisfying(
                            "flags", flags -> assertThat(flags).contains("--add-opens=java.sql/java.sql=ALL-UNNAMED"));
        }
    }

    static final class Forgetful {
        record Point(int x, int y) {}

        private Forgetful() {}

        public static void main(String[] arguments) {
            EmbeddedStore store = EmbeddedStore.open(Path.of(arguments[0]));
            store.map(Codecs.string(), Codecs.json(Point.class)).put("point", new Point(1, 2));
            store.async().put(bytes("async"), bytes("")).join();
            RemoteStore.connect(Stores.url(store.publish(0, 0).port()))
                    .async()
                    .put(bytes("remote"), bytes(""))
                    .join();
            try {
                Codecs.fst(String.class);
            } catch (TapeKvException e) {
                store.put(bytes("flags"), bytes(e.getMessage()));
            }
        }
    }

    private static void repeat(Runnable call, CountDownLatch underWay) {
        for (int count = 1; true; count++) {
            call.run();
            if (count == 30) {
                underWay.countDown();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDamagedEntryStopsRangesPollsAndTransactionsUntilItIsDeleted(Stores.Kind kind) throws IOException {
        try (Stores stores = kind.open(folder)) {
            KeyValueStore store = stores.store();
            SortedStoreMap<Long, String> jobs = store.sortedMap("jobs", OrderedCodecs.longs(), Codecs.string());
            jobs.putAll(Map.of(1L, "soon damaged", 2L, "sound"));
            assertThat(jobs.firstKey()).isEqualTo(1);
            damage("soon damaged");

            assertThatThrownBy(() -> store.range(KeyRange.all(), 1)).isInstanceOf(DamagedDataException.class);
            assertThatThrownBy(jobs::pollFirstEntry).isInstanceOf(DamagedDataException.class);
            assertThatThrownBy(() -> store.transaction(tx -> tx.of(jobs).pollFirstEntry()))
                    .isInstanceOf(DamagedDataException.class);
            assertThat(jobs.delete(jobs.firstKey())).isTrue();
            assertThat(jobs.pollFirstEntry()).isEqualTo(Map.entry(2L, "sound"));
        }
    }

    private void damage(String text) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file :
                    files.filter(path -> !path.toString().contains("lock")).toList()) {
                int offset = Files.readString(file, StandardCharsets.ISO_8859_1).indexOf(text);
                if (offset >= 0) {
                    try (RandomAccessFile opened = new RandomAccessFile(file.toFile(), "rw")) {
                        opened.seek(offset);
                        opened.write('!');
                    }
                }
            }
        }
    }

    private static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }
}
