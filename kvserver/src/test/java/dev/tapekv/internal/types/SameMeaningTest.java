package dev.tapekv.internal.types;

import static dev.tapekv.internal.testing.Accesses.atInitialLevel;
import static dev.tapekv.internal.testing.RespClient.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Operation.Kind;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A RESP command and the operation that corresponds to it leave the same key, and take the same versions. */
class SameMeaningTest {
    private static final byte[] KEY = bytes("k");

    private final AtomicLong clockMillis = new AtomicLong(1_800_000_000_000L);
    private TestServer byCommand;
    private TestServer byOperation;

    private record Step(String command, Operation operation) {}

    @BeforeEach
    void start(@TempDir Path data) {
        byCommand = start(data, "commands");
        byOperation = start(data, "operations");
    }

    private TestServer start(Path data, String name) {
        return TestServer.start(data.resolve(name), new StoreOptions().clock(clockMillis::get), TestServer.tcpOnly());
    }

    @AfterEach
    void stop() {
        byCommand.close();
        byOperation.close();
    }

    @Test
    void bothPathsDoTheSame() {
        long seed = 12;
        Random random = new Random(seed);
        try (RespClient client = byCommand.connect()) {
            for (int i = 0; i < 600; i++) {
                Step step = randomStep(random);
                boolean existed = client.call("EXISTS", "k").equals(1L);
                client.call((Object[]) step.command().split(" "));
                var result =
                        byOperation.actor().apply(List.of(step.operation())).join();

                String where = "seed " + seed + ", step " + i + ": " + step.command();
                assertThat(describe(byOperation)).as(where).isEqualTo(describe(byCommand));
                if (result.isApplied()) {
                    assertThat(result.outcomes().get(0).existed()).as(where).isEqualTo(existed);
                }
                clockMillis.addAndGet(random.nextInt(3));
            }
        }
    }

    private Step randomStep(Random random) {
        String value = "v" + random.nextInt(2);
        long at = clockMillis.get() + random.nextInt(12) - 4;
        Operation put = Operation.put(KEY, bytes(value));
        Operation delete = Operation.of(Kind.DELETE, KEY);
        Operation persist = Operation.of(Kind.EXPIRE, KEY);
        Condition isV0 = new Condition.ValueIs(bytes("v0"));
        List<Step> steps = List.of(
                new Step("SET k " + value, put),
                new Step("SET k " + value + " NX", put.onlyIf(Condition.ABSENT)),
                new Step("SET k " + value + " XX", put.onlyIf(Condition.PRESENT)),
                new Step("SET k " + value + " IFEQ v0", put.onlyIf(isV0)),
                new Step("SET k " + value + " PXAT " + at, put.withExpiryAt(at)),
                new Step("PSETEX k 3 " + value, put.withTtl(3)),
                new Step("PERSIST k", persist),
                new Step("PEXPIREAT k " + at, persist.withExpiryAt(at)),
                new Step("DELIFEQ k v0", delete.onlyIf(isV0)),
                new Step("DEL k", delete));
        return steps.get(random.nextInt(steps.size()));
    }

    private static String describe(TestServer server) {
        try (WriteAccess access = server.store().write()) {
            Entry entry = new Entry();
            return access.lastVersion() + ": "
                    + (access.get(Slice.of(KEY), entry)
                            ? List.of(entry.value(), entry.version(), entry.expiresAtMillis())
                            : "absent");
        }
    }

    @Test
    void largeValuesAreComparedToTheirLastByte() {
        String value = "x".repeat(150_000);
        try (RespClient client = byCommand.connect()) {
            client.call("SET", "k", value + "a");
            assertThat(client.call("DELIFEQ", "k", value + "b")).isEqualTo(0L);
            assertThat(client.call("DELIFEQ", "k", value + "a")).isEqualTo(1L);
        }
    }

    @Test
    void aGapIsZerosWhateverWasBuiltBefore() {
        try (RespClient client = byCommand.connect()) {
            client.call("APPEND", "other", "leftovers");
            client.call("SETRANGE", "k", "3", "x");
            assertThat(client.bulk("GET", "k")).containsExactly(0, 0, 0, 'x');
        }
    }

    @Test
    void aPutOrDeleteReadsTheOldValueOnlyAtTheInitialLevel() {
        try (WriteAccess access = byOperation.store().write()) {
            for (Operation write : List.of(Operation.put(KEY, KEY), Operation.of(Kind.DELETE, KEY))) {
                access.put(Slice.of(KEY), Slice.of("old"));
                Keys spent = new Keys();
                spent.work().spend(WorkLimit.MAX_BYTES);

                assertThat(OperationExecutor.apply(spent.use(access), List.of(write))
                                .outcomes()
                                .get(0)
                                .existed())
                        .isTrue();

                access.put(Slice.of(KEY), Slice.of("old"));
                assertThatThrownBy(() -> OperationExecutor.apply(spent.use(atInitialLevel(access)), List.of(write)))
                        .isInstanceOf(LimitExceededException.class);
            }
        }
    }

    @Test
    void theInitialLevelTakesAVersionForAnIdlePersistAndForAPutThatHasExpired() {
        try (WriteAccess access = byOperation.store().write()) {
            long version = access.put(Slice.of(KEY), Slice.of("v"));
            List<Operation> operations = List.of(
                    Operation.of(Kind.EXPIRE, KEY),
                    Operation.put(bytes("absent"), KEY).withExpiryAt(1));

            assertThat(OperationExecutor.apply(access, operations).outcomes())
                    .extracting(Outcome::version)
                    .containsExactly(version, Keys.DELETED);
            assertThat(OperationExecutor.apply(atInitialLevel(access), operations)
                            .outcomes())
                    .allSatisfy(outcome -> assertThat(outcome.version()).isGreaterThan(version));
        }
    }
}
