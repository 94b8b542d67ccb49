package dev.tapekv.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.memory.ChunkPool;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.operation.CollectionRepair;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of all five types, on a {@link SimulatedDisk} that loses power or fills up. */
class CollectionsOnDiskTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int SEEDS = Integer.getInteger("seeds", 6);
    private static final int CUTS = 12;
    private static final int SEGMENT_BYTES = 32 << 10;

    /** {@code M} stands for a member, {@code MS} for many, {@code N} for a number, and {@code #} for a key's digit. */
    private static final List<String> WRITES =
            """
            HSET h# M M M M M M, HSET h# M M M M, HDEL h# MS, HINCRBY h# counter N, RENAME h# h#, COPY h# h# REPLACE
            SADD s# MS, SADD s# MS, SREM s# MS, SMOVE s# s# M, SPOP s# N, SUNIONSTORE s# s# s#, DEL s# z#
            ZADD z# N M N M N M N M, ZADD z# N M N M N M, ZREM z# MS, ZPOPMIN z# N, ZREMRANGEBYRANK z# N N
            ZUNIONSTORE z# 2 z# s#, ZRANGESTORE z# z# N -1
            RPUSH l# MS, LPUSH l# MS, LPOP l# N, LMOVE l# l# LEFT RIGHT, LTRIM l# N -2, LREM l# 0 M
            LINSERT l# BEFORE M M, SORT s# ALPHA STORE l#
            XADD x# * M M M M M M, XADD x# MAXLEN N * M M, XGROUP CREATE x# g 0 MKSTREAM
            XREADGROUP GROUP g c COUNT 3 STREAMS x# >
            APPEND t# M, SETRANGE t# 4000 M, SETRANGE t# 9000 M, RENAME t# t#, COPY t# t# REPLACE, DEL t#""".lines().flatMap(line -> Stream.of(line.split(", "))).toList();

    private static final List<String> READS = List.of(
            "HGETALL h#",
            "SMEMBERS s#",
            "SSCAN s# 0 COUNT 1000",
            "ZRANGE z# 0 -1 WITHSCORES",
            "ZSCAN z# 0 COUNT 1000",
            "LRANGE l# 0 -1",
            "XRANGE x# - +",
            "XLEN x#",
            "XPENDING x# g",
            "GET t#");

    private final Output output = new Output(new ChunkPool(), MemoryQuota.UNLIMITED);
    private TestServer server;
    private CommandContext call;
    private long nowMillis = 1_000_000;

    /** The server only lends its commands, which run on the simulated store and the test's thread. */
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
        call = new CommandContext(context.join());
        call.setSession(new Session(0, null, MemoryQuota.UNLIMITED, new RespReply(output, line -> line), true));
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private String run(Store store, String line) {
        Request request =
                Request.ofSlices(Stream.of(line.split(" ")).map(Slice::of).toList());
        output.discard();
        Command command = call.server().commands().resolve(request);
        try (ReadAccess access = command.access() == Command.Access.READ ? store.read() : store.write()) {
            call.setAccess(access);
            call.run(command, request);
        }
        ByteBuffer reply = ByteBuffer.allocate((int) output.unsentBytes());
        output.copyTo(reply, output.writtenOffset());
        return new String(reply.array(), ISO_8859_1);
    }

    private String contents(Store store) {
        StringBuilder all = new StringBuilder();
        for (String read : READS) {
            all.append(run(store, read.replace('#', '0'))).append(run(store, read.replace('#', '1')));
        }
        assertThat(all.indexOf("-DAMAGED")).as("where a reply tells of damage").isNegative();
        return all.toString();
    }

    private static String member(int number) {
        return number + "-".repeat(number % 4 * 80);
    }

    private static String randomWrite(Random random) {
        return Stream.of(WRITES.get(random.nextInt(WRITES.size())).split(" "))
                .map(word -> switch (word) {
                    case "M" -> member(random.nextInt(60));
                    case "MS" ->
                        random.ints(12, 0, 60)
                                .mapToObj(CollectionsOnDiskTest::member)
                                .collect(Collectors.joining(" "));
                    case "N" -> "" + random.nextInt(9);
                    default -> word.replace("#", "" + random.nextInt(2));
                })
                .collect(Collectors.joining(" "));
    }

    @Test
    void aPowerCutKeepsWholeCommandsAndAllThatWereForced() {
        System.out.println("CollectionsOnDiskTest seed " + SEED);
        Set<String> seen = new HashSet<>();
        for (long seed = SEED; seed < SEED + SEEDS; seed++) {
            cutPowerRepeatedly(seed, seen);
        }
        assertThat(seen).contains("lost writes", "stopped", "h has parts", "s has parts", "z has parts", "l has parts");
    }

    private void cutPowerRepeatedly(long seed, Set<String> seen) {
        Random random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
        SimulatedDisk disk = new SimulatedDisk(random);
        StoreOptions options =
                Stores.manual(SEGMENT_BYTES).clock(() -> nowMillis).hashSeed(seed);
        List<String> allowed = new ArrayList<>();
        for (int cut = 0; cut <= CUTS; cut++) {
            disk.stopAfter(Long.MAX_VALUE);
            Store store = Store.open(disk, options);
            String found = contents(store);
            if (cut > 0) {
                assertThat(allowed.contains(found))
                        .as("seed %d, cut %d: a state after some command", seed, cut)
                        .isTrue();
                seen.add(found.equals(allowed.get(allowed.size() - 1)) ? "lost nothing" : "lost writes");
            }
            for (String key : List.of("h", "s", "z", "l")) {
                boolean hasParts = run(store, "OBJECT ENCODING " + key + "0").matches("(?s).*(table|skip|quick).*");
                seen.add(key + (hasParts ? " has parts" : " is packed"));
            }
            store.force();
            allowed.clear();
            allowed.add(found);
            disk.stopAfter(random.nextInt(300));
            try {
                write(store, random, allowed);
            } catch (SimulatedDisk.Stopped planned) {
                seen.add("stopped");
            }
            disk.cutPower();
        }
    }

    /** Keeps the list of states since the last force, that one included. */
    private void write(Store store, Random random, List<String> allowed) {
        for (int i = random.nextInt(80); i > 0; i--) {
            nowMillis++;
            run(store, randomWrite(random));
            allowed.add(contents(store));
            if (random.nextInt(20) == 0) {
                store.force();
                allowed.subList(0, allowed.size() - 1).clear();
            } else if (random.nextInt(20) == 0) {
                store.runMaintenance();
            } else if (random.nextInt(20) == 0) {
                store.checkpoint(() -> {
                    run(store, randomWrite(random));
                    allowed.add(contents(store));
                    store.stepCleaner();
                });
            } else {
                store.stepCleaner();
            }
        }
    }

    /** Whatever is lost, each way of reading a collection must tell the same, and it must take writes again. */
    @Test
    void repairLeavesCollectionsThatWork() throws IOException {
        for (long seed = SEED; seed < SEED + SEEDS; seed++) {
            Random random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
            SimulatedDisk disk = MemoryFiles.emptyDisk();
            StoreOptions options = Stores.manual(1 << 20).clock(() -> nowMillis).hashSeed(seed);
            try (Store store = Store.open(disk, options)) {
                IntStream.range(0, 200).forEach(i -> run(store, randomWrite(random)));
                long version = store.lastVersion();
                repairCollections(store);
                assertThat(store.lastVersion()).as("nothing was to repair").isEqualTo(version);
            }
            Map<String, byte[]> files = MemoryFiles.of(disk);
            byte[] log = files.get(Segment.name(0));
            for (int i = 0; i < 100; i++) {
                log[Segment.HEADER_BYTES + random.nextInt(log.length - Segment.HEADER_BYTES)] ^=
                        (byte) (seed % 2 == 0 ? 1 : 7);
            }
            SimulatedDisk repaired = MemoryFiles.emptyDisk();
            StoreChecker.repair(MemoryFiles.diskWith(files), repaired, DamageListener.IGNORED, () -> nowMillis);
            try (Store store = Store.open(repaired, options)) {
                repairCollections(store);
                for (int i = 0; i < 10; i++) {
                    assertCountsAgree(store, seed);
                    IntStream.range(0, 5)
                            .forEach(n ->
                                    assertThat(run(store, randomWrite(random))).doesNotContain("-DAMAGED"));
                }
            }
        }
    }

    private static void repairCollections(Store store) {
        try (WriteAccess access = store.write()) {
            CollectionRepair.repairAll(access);
        }
    }

    private void assertCountsAgree(Store store, long seed) {
        contents(store);
        for (String digit : List.of("0", "1")) {
            assertThat(run(store, "XPENDING x" + digit + " g - + 1000 c")).doesNotContain("-DAMAGED");
            Map.of(
                            "HLEN h#",
                            "HSCAN h# 0 COUNT 1000 NOVALUES",
                            "SCARD s#",
                            "SSCAN s# 0 COUNT 1000",
                            "ZCARD z#",
                            "ZSCAN z# 0 COUNT 1000 NOSCORES")
                    .forEach((count, scan) -> assertThat(run(store, scan.replace("#", digit)))
                            .as("seed %d, %s", seed, scan)
                            .startsWith("*2\r\n$1\r\n0\r\n"
                                    + run(store, count.replace("#", digit)).replace(':', '*')));
        }
    }

    @Test
    void elementsCanBeRemovedFromAFullDisk() {
        SimulatedDisk disk = new SimulatedDisk(new Random(SEED));
        disk.capacityBytes = 1 << 20;
        try (Store store = Store.open(disk, Stores.manual(SEGMENT_BYTES))) {
            for (int i = 0; i < 40; i++) {
                for (String add : List.of("HSET h# M v", "SADD s# M", "ZADD z# 1 M")) {
                    run(store, add.replace("#", "0").replace("M", member(i)));
                    run(store, add.replace("#", "1").replace("M", member(i % 8)));
                }
            }
            int count = 0;
            while (!run(store, "SADD filler " + count + "-".repeat(200)).startsWith("-DISKFULL")) {
                count++;
            }
            assertThat(run(store, "SCARD filler")).isEqualTo(":" + count + "\r\n");
            for (String remove :
                    List.of("HDEL h# 0", "SREM s# 0", "SPOP s#", "ZREM z# 0", "ZPOPMAX z#", "ZREMRANGEBYRANK z# 1 2")) {
                for (String digit : List.of("0", "1")) {
                    assertThat(run(store, remove.replace("#", digit)))
                            .as(remove)
                            .matches("(?s)(:[12]|\\$\\d|\\*2).*");
                }
            }
        }
    }

    /** The damage is to the keys of parts, before the tree has been built from them. */
    @Test
    void anElementThatIsDamagedIsNotPassedOver(@TempDir Path folder) throws IOException {
        try (Store store = Store.open(folder, Stores.manual(1 << 20))) {
            store.runMaintenance(); // Or the sweeper's first search would have the tree built.
            for (int i = 0; i < 500; i++) {
                run(store, "ZADD z " + i + " m" + i);
                run(store, "ZADD whole " + i + " m" + i);
            }
            run(store, "ZADD z -1 victim");
            for (String entry : List.of("1 f v", "2 f victim", "3 f v")) {
                run(store, "XADD x " + entry);
            }
            run(store, "XGROUP CREATE x g 0");
            damageKeysBefore("victim", folder);

            for (String read : List.of(
                    "ZRANK z m7",
                    "ZRANGE z 0 0",
                    "COPY z y",
                    "XRANGE x 2 + COUNT 1",
                    "XREAD COUNT 1 STREAMS x 1",
                    "XREADGROUP GROUP g c STREAMS x >",
                    "COPY x y")) {
                assertThat(run(store, read)).as(read).startsWith("-DAMAGED");
            }
            assertThat(run(store, "ZSCORE z m7")).isEqualTo("$1\r\n7\r\n");
            assertThat(run(store, "ZRANK whole m7")).isEqualTo(":7\r\n");
            String[] page = run(store, "ZSCAN z 0 COUNT 1000 NOSCORES").split("\r\n", -1);
            assertThat(page[3]).isEqualTo("*500");
            assertThat(run(store, "ZSCAN z " + page[2])).startsWith("-DAMAGED");
            assertThat(run(store, "DEL z")).isEqualTo(":1\r\n");
            assertThat(run(store, "XDEL x 2")).isEqualTo(":1\r\n");
            assertThat(run(store, "XREADGROUP GROUP g c STREAMS x >")).contains("1-0", "3-0");
        }
    }

    @Test
    void norIsOneInTheMiddleOfAList(@TempDir Path folder) throws IOException {
        try (Store store = Store.open(folder, Stores.manual(1 << 20))) {
            run(store, "RPUSH l " + "-".repeat(3000) + " gap b victim d e gap last");
            run(store, "LREM l 0 gap");
            damageKeysBefore("victim", folder);

            for (String read : List.of(
                    "LINDEX l 2", "LRANGE l 0 2", "LPOS l d", "LSET l 2 x", "LPOP l 3", "LTRIM l 0 1", "COPY l y")) {
                assertThat(run(store, read)).as(read).startsWith("-DAMAGED");
            }
            assertThat(run(store, "LINDEX l -1")).contains("last");
        }
    }

    /** Flips a bit a little before each place where the log has a word, which is in the key of a part that ends with it. */
    private static void damageKeysBefore(String word, Path folder) throws IOException {
        for (Path file : Stores.filesOf(folder)) {
            String log = file.toString().endsWith(".tape") ? Files.readString(file, ISO_8859_1) : "";
            for (int at = log.indexOf(word); at >= 0; at = log.indexOf(word, at + 1)) {
                Stores.flipBit(file, at - 6, 0);
            }
        }
    }

    @Test
    void noSourceExpiresInTheMiddleOfACommand() {
        try (Store store = Store.open(
                new SimulatedDisk(new Random(SEED)),
                Stores.manual(SEGMENT_BYTES).clock(() -> nowMillis++))) {
            for (int life = 1; life < 20; life++) {
                run(store, "SADD s a");
                run(store, "PEXPIRE s " + life);
                assertThat(run(store, "SDIFF s s")).isEqualTo("*0\r\n");
                run(store, "SADD elements a");
                run(store, "SET w:a 1 PX " + life);
                assertThat(run(store, "SORT_RO elements ALPHA GET w:* GET w:*"))
                        .isIn("*2\r\n$1\r\n1\r\n$1\r\n1\r\n", "*2\r\n$-1\r\n$-1\r\n");
            }
        }
    }
}
