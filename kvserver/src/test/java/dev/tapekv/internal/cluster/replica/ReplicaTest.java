package dev.tapekv.internal.cluster.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.BatchId;
import dev.tapekv.internal.cluster.entry.EntryHeader;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.entry.RoundHeader;
import dev.tapekv.internal.cluster.entry.RoundHeader.TimeChange;
import dev.tapekv.internal.cluster.execute.Broadcasts;
import dev.tapekv.internal.cluster.execute.CommandRunner;
import dev.tapekv.internal.cluster.format1.CommandHeader;
import dev.tapekv.internal.cluster.lead.DiskRoom;
import dev.tapekv.internal.cluster.lead.RoundBuilder;
import dev.tapekv.internal.cluster.membership.BootstrapRulesTest;
import dev.tapekv.internal.cluster.propose.Proposer;
import dev.tapekv.internal.cluster.snapshot.SnapshotInstaller;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.server.Replication;
import dev.tapekv.internal.server.Server;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.space.CheckpointFiles;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica that is fed a log by hand. */
class ReplicaTest {
    private static final List<String> MEMBERS = List.of("a", "b", "c");
    /** The year 2200: later than the clock, and early enough for a version to hold it. */
    private static final long FUTURE_MILLIS = 7_258_118_400_000L;

    @TempDir
    Path folder;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void eachBatchIsAppliedOnceWhateverIsRepeatedOrRestarted(long seed) {
        Random random = new Random(seed);
        byte[] batch = BatchCodec.encode(Request.ofSlices(List.of(Slice.of("incr"), Slice.of("n"))), 0, false);
        List<byte[]> log = new ArrayList<>();
        long[] sequences = {1, 1, 1};
        int[] offsets = new int[3];
        for (int i = 0; i < 150; i++) {
            int member = random.nextInt(3);
            int length = Math.min(batch.length - offsets[member], 1 + random.nextInt(batch.length));
            Slice bytes = new Slice().wrap(batch, offsets[member], length);
            byte[] entry = entry(
                    FUTURE_MILLIS + i,
                    new BatchFragment(
                            new BatchId(MEMBERS.get(member), 1, sequences[member]),
                            batch.length,
                            offsets[member],
                            bytes));
            log.add(entry);
            if (random.nextInt(3) == 0) {
                log.add(entry);
            }
            offsets[member] = (offsets[member] + length) % batch.length;
            sequences[member] += offsets[member] == 0 ? 1 : 0;
        }
        try (Fed steady = new Fed(folder.resolve("steady"))) {
            steady.feed(log);
            assertThat(steady.get("n")).isEqualTo("" + (Arrays.stream(sequences).sum() - 3));
            for (int end = 0; end < log.size(); end += 1 + random.nextInt(40)) {
                try (Fed restarted = new Fed(folder.resolve("restarted"))) {
                    restarted.feed(log.subList(0, end));
                }
            }
            try (Fed restarted = new Fed(folder.resolve("restarted"))) {
                restarted.feed(log);
                assertThat(restarted.get("n")).isEqualTo(steady.get("n"));
                assertThat(restarted.replica.state()).isEqualTo(steady.replica.state());
            }
        }
    }

    @Test
    void timeIsSetBackAlikeOnEveryMemberAndOnlyAfterTheChangeover() {
        long ahead = FUTURE_MILLIS + 365 * 86_400_000L;
        List<byte[]> log = new ArrayList<>();
        try (Fed leader = new Fed(folder.resolve("leader"))) {
            appendCommand(log, FUTURE_MILLIS, "set expired v px 60000");
            appendCommand(log, ahead, "set plain v");
            appendCommand(log, FUTURE_MILLIS, "set stuck v px 500");
            log.add(alone(TimeChange.NONE));
            leader.lead(log, FUTURE_MILLIS, "set unconfirmed v px 500");
            log.add(alone(TimeChange.PREPARE));
            leader.lead(log, FUTURE_MILLIS, "set held v px 500");
            log.add(alone(TimeChange.SET_BACK));
            leader.lead(log, FUTURE_MILLIS, "set brief v px 500");
            leader.lead(log, FUTURE_MILLIS, "set lasting v px 60000");
            leader.lead(log, FUTURE_MILLIS + 500, "set expired again nx");
        }
        int corrected = 7;

        try (Fed steady = new Fed(folder.resolve("steady"))) {
            steady.feed(log.subList(0, corrected));
            assertThat(steady.replica.state().timeMillis()).isEqualTo(ahead);
            assertThat(steady.store.prepareToSetTimeBack()).isTrue();
            steady.feed(log);
            assertThat(steady.store.stats().clockCorrections()).isEqualTo(1);

            for (int end = 0; end <= log.size(); end++) {
                try (Fed restarted = new Fed(folder.resolve("restarted"))) {
                    restarted.feed(log.subList(0, end));
                    if (end == corrected) {
                        restarted.store.setTimeBack(FUTURE_MILLIS); // And it stops before it has applied the entry.
                    }
                }
            }
            try (Fed restarted = new Fed(folder.resolve("restarted"))) {
                assertThat(restarted.replica.state()).isEqualTo(steady.replica.state());
                for (Fed member : List.of(steady, restarted)) {
                    assertThat(Stream.of("expired", "stuck", "unconfirmed", "held", "brief", "lasting")
                                    .map(member::get))
                            .containsExactly("again", "v", "v", "v", null, "v");
                }
            }
        }
    }

    @Test
    void aReplayDoesNotTakeItsTimeFromEntriesThatChangedNoKeyWhileTheClockWasAhead() throws IOException {
        List<byte[]> log = new ArrayList<>();
        try (Fed fed = new Fed(folder)) {
            log.add(alone(TimeChange.NONE));
            fed.lead(log, FUTURE_MILLIS + 365 * 86_400_000L, "del absent");
            log.add(alone(TimeChange.SET_BACK));
            fed.lead(log, FUTURE_MILLIS, "set lasting v px 60000");
        }

        Files.delete(folder.resolve(CheckpointFiles.NAME));
        try (Fed replayed = new Fed(folder)) {
            assertThat(replayed.get("lasting")).isEqualTo("v");
        }
    }

    @Test
    void aRoundShowsNowhereUntilItIsAppliedAndOnlyOnWhatItWasExecutedOn() {
        List<byte[]> log = new ArrayList<>(List.of(alone(TimeChange.NONE)));
        try (Fed leader = new Fed(folder)) {
            leader.lead(log, FUTURE_MILLIS, "set brief v px 500");
            byte[] deposed = leader.execute(FUTURE_MILLIS + 1000, "set n 100");
            assertThat(leader.get("n")).isNull();
            assertThat(leader.get("brief"))
                    .as("the round's time has not come either")
                    .isEqualTo("v");

            leader.lead(log, FUTURE_MILLIS, "incr n");
            log.add(deposed);
            appendCommand(log, FUTURE_MILLIS, "incr n");
            leader.lead(log, FUTURE_MILLIS, "incr n");
            assertThat(leader.get("n")).isEqualTo("2");
        }
    }

    @Test
    void aMemberThatWroteSomethingElseBeforeTheChangeoverNotices() {
        List<byte[]> log = new ArrayList<>();
        List<byte[]> other = new ArrayList<>();
        appendCommand(log, FUTURE_MILLIS, "set n 1");
        appendCommand(other, FUTURE_MILLIS, "set n 2");
        log.add(alone(TimeChange.NONE));
        try (Fed leader = new Fed(folder.resolve("leader"));
                Fed follower = new Fed(folder.resolve("follower"))) {
            leader.lead(log, FUTURE_MILLIS, "set k v");
            follower.feed(other);
            assertThatThrownBy(() -> follower.feed(log)).hasMessageContaining("has written something else");
        }
    }

    private static byte[] batchOf(String command) {
        return BatchCodec.encode(
                Request.ofSlices(Stream.of(command.split(" ")).map(Slice::of).toList()), 0, false);
    }

    private static void appendCommand(List<byte[]> log, long millis, String command) {
        log.add(entry(millis, whole(new BatchId("a", 1, log.size() + 1), batchOf(command))));
    }

    private static BatchFragment whole(BatchId id, byte[] bytes) {
        return BatchFragment.of(id, bytes, 0, bytes.length);
    }

    private static byte[] alone(TimeChange change) {
        return new RoundHeader(FeatureLevel.LATEST, FUTURE_MILLIS, -1, 0, change).encode();
    }

    @ParameterizedTest
    @ValueSource(strings = {"copy-incoming", "copy-verified", "copy-moving"})
    void aCrashDuringASwapLeavesOneWholeStore(String stage) throws IOException {
        Files.createDirectories(folder.resolve("raft").resolve(stage));
        Files.writeString(folder.resolve("raft").resolve(stage).resolve("second"), "new");
        boolean moving = stage.equals("copy-moving");
        Files.writeString(
                moving
                        ? folder.resolve("first")
                        : folder.resolve("raft").resolve(stage).resolve("first"),
                "new");
        if (!moving) {
            Files.writeString(folder.resolve("old"), "old");
        }
        new SnapshotInstaller(new LocalDisk(folder)).recover();
        assertThat(Arrays.stream(folder.toFile().listFiles(File::isFile)).map(File::getName))
                .containsExactlyInAnyOrderElementsOf(
                        stage.equals("copy-incoming") ? List.of("lock", "old") : List.of("lock", "first", "second"));
        assertThat(folder.resolve("raft")).isEmptyDirectory();
    }

    @Test
    void aLaterVersionCanTellMoreOfItself() {
        MemberStatus known = BootstrapRulesTest.fresh("a", 0);
        byte[] longer = ByteBuffer.allocate(known.encode().length + 2)
                .put(known.encode())
                .put(new ByteWriter().text("x").toBytes())
                .array();
        assertThat(MemberStatus.decode(longer)).isEqualTo(known);
    }

    @Test
    void aMemberOfTheFirstReleaseKnowsOnlyTheFirstLevel() {
        byte[] whole = BootstrapRulesTest.fresh("a", 0).encode();

        assertThat(MemberStatus.decode(Arrays.copyOf(whole, whole.length - 2)).knownLevel())
                .isEqualTo(1);
    }

    @Test
    void theLevelNeverFallsAndAnUnknownOneStopsTheReplica() {
        byte[] changeover = alone(TimeChange.NONE);
        byte[] ofAnOlderLeader = entry(FUTURE_MILLIS, whole(new BatchId("a", 1, 1), new byte[0]));

        byte[] unknown = {(byte) (FeatureLevel.LATEST.number() + 1)};
        try (Fed fed = new Fed(folder)) {
            assertThatThrownBy(() -> fed.feed(List.of(changeover, ofAnOlderLeader, unknown)))
                    .hasMessageContaining("upgrade TapeKV");

            assertThat(fed.replica.state().appliedIndex()).isEqualTo(1);
            assertThat(fed.replica.level()).isEqualTo(FeatureLevel.LATEST);
            assertThat(fed.replica.state().encode()[0])
                    .as("the first release reads only 1")
                    .isNotEqualTo((byte) 1);
        }
    }

    private static byte[] entry(long millis, BatchFragment fragment) {
        return entry(new CommandHeader(millis, Long.MAX_VALUE, 1 << 20, -1, 0), fragment);
    }

    private static byte[] entry(EntryHeader start, BatchFragment fragment) {
        byte[] header = start.encode();

        byte[] rest = fragment.encode();
        return ByteBuffer.allocate(header.length + rest.length)
                .put(header)
                .put(rest)
                .array();
    }

    private static final class Fed implements Replication, AutoCloseable {
        final Store store;
        final StoreActor actor;
        final Proposer proposer;
        final Replica replica;
        final Server server = Server.bind(TestServer.tcpOnly());
        CommandRunner commands;

        Fed(Path folder) {
            store = Store.open(folder, new StoreOptions().replica());
            actor = StoreActor.start(store);
            proposer = new Proposer("idle", actor, null);
            replica = new Replica(actor, proposer);
            server.serve(actor, this);
            replica.load();
            if (replica.state() == null) {
                replica.begin(FeatureLevel.INITIAL);
            }
        }

        void feed(List<byte[]> log) {
            for (int index = 0; index < log.size(); index++) {
                Replica.Step step = replica.prepare(new RaftPosition(1, index), log.get(index));
                if (step != null) {
                    replica.apply(step);
                }
            }
        }

        /** Catches up, and executes a command as the leader would. */
        void lead(List<byte[]> log, long millis, String command) {
            feed(log);
            log.add(execute(millis, command));
            feed(log);
        }

        byte[] execute(long millis, String command) {
            ReplicaState base = replica.state();
            byte[][] round = new byte[1][];
            actor.executeAndWait(() -> {
                try (WriteAccess access = store.write();
                        RoundBuilder builder = new RoundBuilder(
                                access,
                                commands,
                                new Broadcasts(),
                                base,
                                millis,
                                new DiskRoom(1 << 30, 1 << 20),
                                false)) {
                    builder.addBatch(new BatchId("b", 1, base.sequenceOf("b") + 1), Slice.of(batchOf(command)));
                    round[0] = builder.finish();
                }
            });
            return entry(
                    new RoundHeader(base.level(), millis, base.baseIndex(), base.checksum(), TimeChange.NONE),
                    whole(new BatchId("", 1, 1), round[0]));
        }

        Object get(String key) {
            try (RespClient client = RespClient.connect(server.port())) {
                return client.call("GET", key);
            }
        }

        @Override
        public Backend backend() {
            return actor;
        }

        @Override
        public CommandForwarder attach(ServerContext environment) {
            commands = new CommandRunner(environment);
            replica.attach(new Applier(environment, proposer, new Broadcasts()), (round, position) -> {});
            return CommandForwarder.LOCAL;
        }

        @Override
        public void close() {
            try (store;
                    actor) {
                server.close();
            }
        }
    }
}
