package dev.tapekv.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.cluster.execute.CommandRunner;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.EffectRecorder;
import dev.tapekv.internal.store.access.Effects;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.backup.Snapshot;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three stores take turns to execute rounds on trial, some of which are lost. Meanwhile each cleans, takes checkpoints, loses
 * power, and is replaced by a copy of another. All must answer as one store does that simply ran the rounds that count.
 */
class ReplicatedStoresTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int SEEDS = Integer.getInteger("seeds", 3);
    private static final int STEPS = 400;

    /** {@code M} stands for a member, {@code MS} for many, {@code N} for a number, and {@code #} for a key's digit. */
    private static final List<String> WRITES = commands("""
            SET k# M, SET k# M PX N0, PERSIST k#, APPEND k# M, SETRANGE k# N000 M, COPY k# k# REPLACE, DEL k# h#
            HSET h# MS, HSET h# MS, HDEL h# MS, RENAME h# h#, COPY h# h# REPLACE, PEXPIRE h# N0, PERSIST h#, MOVE h# 1
            SADD s# MS, SREM s# MS, SUNIONSTORE s# s# s#, PEXPIRE s# N0, ZUNIONSTORE z# 2 z# s#, ZPOPMIN z# N
            RPUSH l# MS, LPOP l# N, LINSERT l# BEFORE M M, LTRIM l# N -2, XADD x# MAXLEN N * MS, DEL l# z#""");

    private static final List<String> READS = commands("""
            GET k#, PEXPIRETIME k#, HGETALL h#, SMEMBERS s#, ZRANGE z# 0 -1 WITHSCORES, LRANGE l# 0 -1, XRANGE x# - +""");

    /** @param contents what the reads gave on the single store afterwards */
    private record Round(long millis, Slice effects, long lastVersion, String contents) {}

    private final List<Round> log = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();
    private TestServer server;
    private CommandRunner commands;
    private Random random;
    private Store single;
    private long nowMillis;

    /** The server only lends its commands. */
    @BeforeEach
    void start(@TempDir Path data) {
        CompletableFuture<ServerContext> context = new CompletableFuture<>();
        Command.Handler tell = asked -> asked.reply().flag(context.complete(asked.server()));
        server = TestServer.start(
                data,
                new StoreOptions(),
                TestServer.tcpOnly(),
                table -> table.add("context", 1, Command.Access.NONE, Command.Keys.NONE, tell));
        try (RespClient client = server.connect()) {
            client.call("CONTEXT");
        }
        commands = new CommandRunner(context.join());
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void everyMemberAnswersAsASingleStoreDoes() throws IOException {
        for (long seed = SEED; seed < SEED + SEEDS; seed++) {
            System.out.println("ReplicatedStoresTest seed " + seed);
            simulate(seed);
        }
    }

    private void simulate(long seed) throws IOException {
        random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
        nowMillis = 1_000_000;
        single = Store.open(new SimulatedDisk(random), options().clock(() -> nowMillis));
        log.clear();
        log.add(new Round(nowMillis, new Slice(), 0, contentsOf(single)));
        members.clear();
        Stream.generate(Member::new).limit(3).forEach(members::add);
        for (int step = 0; step < STEPS; step++) {
            Member member = anyMember();
            switch (random.nextInt(24)) {
                case 0 -> member.store.runMaintenance();
                case 1 -> member.store.force();
                case 2 -> member.store.checkpoint(() -> member.lead(random.nextBoolean()));
                case 3 -> member.losePower();
                case 4 -> member.copy(anyMember());
                case 5, 6, 7, 8, 9 -> member.store.stepCleaner();
                case 10, 11, 12 -> member.lead(false);
                default -> member.lead(true);
            }
            member.check();
        }
    }

    private Member anyMember() {
        return members.get(random.nextInt(members.size()));
    }

    private static StoreOptions options() {
        return Stores.manual(32 << 10).historyBytes(0).hashSeed(1);
    }

    private final class Member {
        SimulatedDisk disk = new SimulatedDisk(random);
        Store store;
        int applied;

        Member() {
            open();
        }

        void open() {
            store = Store.open(disk, options().replica());
            try (WriteAccess access = store.write()) {
                byte[] state = access.replicaState();
                applied = state.length == 0 ? 0 : ByteBuffer.wrap(state).getInt();
                access.beginReplicated(log.get(applied).millis, log.get(applied).lastVersion);
                access.commit();
            }
        }

        void losePower() {
            disk.cutPower();
            open();
        }

        void copy(Member source) throws IOException {
            SimulatedDisk fresh = new SimulatedDisk(random);
            try (Snapshot snapshot = source.store.snapshot();
                    StoreCopy copy = StoreCopy.into(fresh)) {
                source.lead(true);
                source.store.runMaintenance();
                for (int part = 0; part < snapshot.parts().size(); part++) {
                    byte[] bytes = new byte[(int) snapshot.parts().get(part).bytes()];
                    copy.append(
                            snapshot.parts().get(part).name(), bytes, snapshot.read(part, 0, bytes, 0, bytes.length));
                }
                copy.finish();
            }
            disk = fresh;
            open();
        }

        /** It is left to a later step to apply the round. */
        void lead(boolean commits) {
            catchUp();
            nowMillis += commits ? random.nextInt(5) : 0;
            long millis = commits ? nowMillis : nowMillis + random.nextInt(100);
            List<String> writes = Stream.generate(ReplicatedStoresTest.this::randomWrite)
                    .limit(1 + random.nextInt(5))
                    .toList();
            try (WriteAccess access = store.write();
                    EffectRecorder trial =
                            new EffectRecorder(access, millis, log.get(applied).lastVersion, 1 << 30, 1 << 30)) {
                String replies = run(access, writes.stream());
                if (commits) {
                    try (WriteAccess alone = single.write()) {
                        assertThat(replies).as("%s", writes).isEqualTo(run(alone, writes.stream()));
                    }
                    log.add(new Round(millis, trial.take(), access.lastVersion(), contentsOf(single)));
                }
            }
        }

        void catchUp() {
            while (applied < log.size() - 1) {
                Round round = log.get(applied + 1);
                try (WriteAccess access = store.write()) {
                    access.beginReplicated(round.millis, log.get(applied).lastVersion);
                    Effects.apply(access, round.effects);
                    Effects.noteLastVersion(access, round.lastVersion);
                    access.putReplicaState(Slice.of(
                            ByteBuffer.allocate(Integer.BYTES).putInt(++applied).array()));
                    access.commit();
                }
            }
        }

        void check() {
            assertThat(contentsOf(store)).as("after round %d", applied).isEqualTo(log.get(applied).contents);
        }
    }

    private String contentsOf(Store store) {
        try (WriteAccess access = store.write()) {
            List<String> keys = new ArrayList<>();
            access.keys(new Slice(), null, false, key -> keys.add(key.toString()));
            return keys
                    + run(
                            access,
                            READS.stream().flatMap(read -> Stream.of(read.replace('#', '0'), read.replace('#', '1'))));
        }
    }

    private String run(WriteAccess access, Stream<String> lines) {
        return lines.map(line -> run(access, line)).collect(joining());
    }

    private String run(WriteAccess access, String line) {
        Request request =
                Request.ofSlices(Stream.of(line.split(" ")).map(Slice::of).toList());
        BatchCodec batch = new BatchCodec(Slice.of(BatchCodec.encode(request, 0, false)));
        batch.next();
        commands.write(access, batch, Long.MAX_VALUE, failure -> {});
        String reply = new String(commands.takeReplyBytes(Long.MAX_VALUE).toBytes(), ISO_8859_1);
        assertThat(reply.startsWith("-") ? reply : "")
                .as(line)
                .isIn("", "-ERR no such key\r\n", "-ERR source and destination objects are the same\r\n");
        return reply;
    }

    private String randomWrite() {
        if (random.nextInt(60) == 0) {
            return random.nextBoolean() ? "FLUSHDB" : "FLUSHALL";
        }
        return Stream.of(WRITES.get(random.nextInt(WRITES.size())).split(" "))
                .map(word -> switch (word) {
                    case "M" -> randomMember();
                    case "MS" -> Stream.generate(this::randomMember).limit(12).collect(joining(" "));
                    case "N", "N0", "N000" -> word.replace("N", "" + (1 + random.nextInt(9)));
                    default -> word.replace("#", "" + random.nextInt(2));
                })
                .collect(joining(" "));
    }

    private String randomMember() {
        int number = random.nextInt(60);
        return number + "-".repeat(number % 4 * 80);
    }

    private static List<String> commands(String text) {
        return text.lines().flatMap(line -> Stream.of(line.split(", "))).toList();
    }
}
