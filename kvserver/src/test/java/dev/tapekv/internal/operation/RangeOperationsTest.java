package dev.tapekv.internal.operation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.KeyRange;
import dev.tapekv.Procedure;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.procedure.AtomicRun;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangeCheck;
import dev.tapekv.internal.range.RangeEncoding;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Accesses;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import dev.tapekv.internal.types.Keys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class RangeOperationsTest {
    private static final List<String> KEYS =
            IntStream.range(1000, 4000).mapToObj(i -> "k" + i).toList();

    @AutoClose
    private TestServer server;

    @BeforeEach
    void fill(@TempDir Path folder) {
        server = TestServer.start(folder);
        KEYS.forEach(key -> server.store().put(Slice.of(key), Slice.of(new byte[63])));
    }

    @Test
    void aPageEndsWithTheRowThatFillsIt() {
        try (ReadAccess access = server.store().read()) {
            RangePage full = RangePager.page(access, new RangeQuery(KeyRange.all(), 50, Content.VALUES, 250));
            assertThat(full.rows()).hasSize(3).allMatch(row -> row.value().length == 63);
            assertThat(full.more()).isTrue();

            RangePage tiny = RangePager.page(access, new RangeQuery(KeyRange.all(), 50, Content.VALUES, 62));
            assertThat(tiny.rows()).singleElement().matches(row -> row.loadedValue() == null);

            RangePage last = RangePager.page(access, new RangeQuery(prefix("k100"), 50, Content.KEYS));
            assertThat(last.rows()).hasSize(10);
            assertThat(last.more()).isFalse();
        }
    }

    @Test
    void aRangeIsDeletedOverSeveralVisits() {
        assertThat(RangeDelete.run(server.actor(), prefix("k2")).join()).isEqualTo(1000);
        assertThat(RangeDelete.run(server.actor(), prefix("k2")).join()).isZero();
        assertThat(server.store().stats().keys()).isEqualTo(2000);
    }

    @Test
    void aCheckFailsIfAKeyHasGoneBackToAnOlderVersion() {
        try (ReadAccess access = server.store().read()) {
            RangeQuery query = new RangeQuery(prefix("k100"), 50, Content.METADATA);
            List<Row> rows = new ArrayList<>(RangePager.page(access, query).rows());
            assertThat(holds(access, RangeCheck.of(query.range(), rows))).isTrue();
            Row kept = rows.get(0);
            rows.set(0, new Row(kept.key(), null, 0, rows.get(9).version() + 1, 0, "")); // A write that was lost.
            assertThat(holds(access, RangeCheck.of(query.range(), rows))).isFalse();
        }
    }

    private static boolean holds(ReadAccess access, RangeCheck check) {
        RangeBatch batch = new RangeBatch(List.of(check), List.of(), List.of(), List.of());
        return !RangeExecutor.apply(new Keys().use(access), batch).equals(RangeBatch.Result.CHECK_FAILED);
    }

    @Test
    void integerCursorsStillShowEveryKey() {
        try (ReadAccess access = server.store().read()) {
            assertThat(unorderedKeys(access, "k")).containsExactlyInAnyOrderElementsOf(KEYS);
            assertThat(unorderedKeys(access, "k100")).isEqualTo(KEYS.subList(0, 10));
        }
    }

    @Test
    void beforeAClustersChangeoverAProcedureScansAsAnOlderMemberDoes() {
        List<String> seen = new ArrayList<>();
        Procedure.Atomic list = (store, arguments) -> {
            store.keys("k10".getBytes(UTF_8)).forEach(key -> seen.add(new String(key, UTF_8)));
            return null;
        };
        Procedure.Atomic count = (store, arguments) -> new byte[(int) store.count(KeyRange.all())];
        try (WriteAccess access = server.store().write()) {
            AtomicRun.run("list", list, access, List.of());
            assertThat(seen).isEqualTo(KEYS.subList(0, 100));

            seen.clear();
            WriteAccess initial = Accesses.atInitialLevel(access);
            AtomicRun.run("list", list, initial, List.of());
            List<String> byHash = unorderedKeys(access, "");
            byHash.removeIf(key -> !key.startsWith("k10"));
            assertThat(seen).isEqualTo(byHash).isNotEqualTo(KEYS.subList(0, 100));
            assertThatThrownBy(() -> AtomicRun.run("count", count, initial, List.of()))
                    .hasMessageContaining("need a newer TapeKV");
        }
    }

    @Test
    void aBatchThatOnlyReadsSeesOneMomentWhileKeysExpire(@TempDir Path folder) {
        AtomicLong clock = new AtomicLong(1000);
        StoreOptions options = new StoreOptions().clock(clock::incrementAndGet);
        options.backgroundThreads(false);
        List<Operation> gets =
                Operations.getAll(List.of(prefix("a").from(), prefix("b").from()));
        RangeBatch batch = new RangeBatch(
                List.of(), List.of(new RangeQuery(prefix("a"), 9, Content.VALUES)), List.of(prefix("b")), gets);
        Set<Long> present = new HashSet<>();
        try (Store store = Store.open(folder, options)) {
            for (int lifeMillis = 1; lifeMillis < 20; lifeMillis++) {
                try (WriteAccess access = store.write()) {
                    access.put(Slice.of("a"), Slice.of("v"), access.now() + lifeMillis, null);
                    access.put(Slice.of("b"), Slice.of("v"), access.now() + lifeMillis, null);
                }
                try (ReadAccess access = store.read()) {
                    RangeBatch.Result seen = RangeExecutor.apply(new Keys().use(access), batch);
                    long inRanges =
                            seen.pages().get(0).rows().size() + seen.counts().get(0);
                    assertThat(inRanges).isEqualTo(Operations.countExisted(seen.outcome()));
                    present.add(inRanges);
                    present.add(Operations.countExisted(OperationExecutor.apply(access, gets)));
                }
            }
        }
        assertThat(present).containsExactlyInAnyOrder(0L, 2L);
    }

    @Test
    void badRequestsAreRefusedAndChangeNothing() {
        RangeBatch write = new RangeBatch(
                List.of(),
                List.of(),
                List.of(),
                List.of(Operations.delete(prefix("k1000").from())));
        try (RespClient client = server.connect()) {
            assertThat(client.call(
                            "TAPE.RANGES",
                            RangeEncoding.writeBatch(new ByteWriter(), write).toBytes()))
                    .asString()
                    .contains("takes no writes");
            for (String command : List.of("TAPE.RANGES", "TAPE.COMMIT", "TAPE.POLL")) {
                assertThat(client.call(command, "nonsense")).asString().contains("ERR malformed");
            }
            assertThat(client.call("DBSIZE")).isEqualTo((long) KEYS.size());
        }
    }

    private static KeyRange prefix(String text) {
        return KeyRange.startingWith(text.getBytes(UTF_8));
    }

    private static List<String> unorderedKeys(ReadAccess access, String prefix) {
        List<String> keys = new ArrayList<>();
        long cursor = 0;
        do {
            ScanPage page = UnorderedPager.page(access, cursor, Slice.of(prefix), false);
            page.keys().forEach(key -> keys.add(new String(key, UTF_8)));
            cursor = page.cursor();
        } while (cursor != 0);
        return keys;
    }
}
