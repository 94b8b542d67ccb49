package dev.tapekv.bench.collections;

import static dev.tapekv.bench.collections.Elements.expect;
import static dev.tapekv.bench.collections.Elements.name;

import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Turn;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Round trips of single commands on a large list and a large sorted set, whose elements are in the order of their numbers. */
final class SingleCalls {
    static final String CASE = "single-calls";

    private static final double LIMIT_NANOS = 1e6;
    private static final int CALLS = 15;
    private static final int POP_BATCH = 100;
    private static final int SHORT_RANGE = 10;
    private static final Duration SWEEP_LIMIT = Duration.ofMinutes(3);

    /** Makes the n-th call of a turn, checks its reply, and returns its nanoseconds. */
    @FunctionalInterface
    private interface Call {
        long make(int number) throws IOException;
    }

    private final Run run;
    private final int size;

    SingleCalls(Run run) {
        this.run = run;
        size = Math.max(2000, run.options().count(1_000_000, 5_000));
    }

    void measure(List<Server> servers) throws Exception {
        run.report()
                .fact(
                        "Single calls",
                        "On " + size + " elements; a turn gives the median of " + CALLS
                                + " round trips, or for DEL one");
        run.takeTurns("Single calls", servers, (server, turn) -> {
            try (RespClient client = server.connect()) {
                Elements.load(client, "ZADD", "sorted", size, i -> List.of("" + i, name(i)));
                Elements.load(client, "RPUSH", "list", size, i -> List.of(name(i)));
                server.settle();
                read(client, turn);
                pop(client, turn);
                changeKey(client, turn, server);
            }
        });
        run.report().checked("Every single call gave the right reply.");
    }

    private void read(RespClient client, Turn turn) throws IOException {
        int middle = size / 2;
        time(turn, "ZRANK", CALLS, i -> expect(client, middle + i, "ZRANK sorted " + name(middle + i)));
        time(turn, "LINDEX", CALLS, i -> expect(client, name(middle + i), "LINDEX list " + (middle + i)));
        for (String command : List.of("ZRANGE sorted", "LRANGE list")) {
            time(turn, command.split(" ", 2)[0] + " of " + SHORT_RANGE + " from the middle", CALLS, i -> {
                int first = middle + i * SHORT_RANGE;
                String wanted = IntStream.range(first, first + SHORT_RANGE)
                        .mapToObj(Elements::name)
                        .collect(Collectors.joining(" "));
                return expect(client, wanted, command + " " + first + " " + (first + SHORT_RANGE - 1));
            });
        }
    }

    private void pop(RespClient client, Turn turn) throws IOException {
        int popped = size / 20 / POP_BATCH * POP_BATCH;
        for (int done = 0; done < popped; done += POP_BATCH) {
            client.call("ZPOPMIN", "sorted", "" + POP_BATCH);
            client.call("LPOP", "list", "" + POP_BATCH);
        }
        time(
                turn,
                "ZPOPMIN after " + popped + " pops",
                CALLS,
                i -> expect(client, name(popped + i) + " " + (popped + i), "ZPOPMIN sorted"));
        time(turn, "LPOP after " + popped + " pops", CALLS, i -> expect(client, name(popped + i), "LPOP list"));
    }

    private void changeKey(RespClient client, Turn turn, Server server) throws Exception {
        time(turn, "EXPIRE", CALLS, i -> expect(client, 1, "EXPIRE sorted " + (100_000 + i)));
        // A server that copies the elements for each takes seconds.
        int renames = server.name().equals(Peer.KVROCKS.name()) ? 1 : CALLS;
        time(
                turn,
                "RENAME",
                renames,
                i -> expect(client, "OK", i % 2 == 0 ? "RENAME sorted other" : "RENAME other sorted"));
        long fullBytes = Folders.sizeBytes(server.folder());
        time(turn, "DEL", 1, i -> expect(client, 1, "DEL other"));
        expect(client, 1, "DEL list");
        if (server.name().equals(Server.TAPEKV) && !run.options().quick()) {
            awaitSpace(server, turn, fullBytes);
        }
        server.settle();
    }

    private void awaitSpace(Server server, Turn turn, long fullBytes) throws Exception {
        long startNanos = System.nanoTime();
        while (Folders.sizeBytes(server.folder()) > fullBytes / 2) {
            if (System.nanoTime() - startNanos > SWEEP_LIMIT.toNanos()) {
                run.report()
                        .broken("The folder did not halve within " + SWEEP_LIMIT.toMinutes() + " minutes of a DEL.");
                return;
            }
            Thread.sleep(50);
        }
        turn.record(run.report().metric("From DEL until the folder has halved", Unit.NANOSECONDS), (double)
                (System.nanoTime() - startNanos));
    }

    private void time(Turn turn, String title, int calls, Call call) throws IOException {
        long[] nanos = new long[calls];
        for (int i = 0; i < calls; i++) {
            nanos[i] = call.make(i);
        }
        Arrays.sort(nanos);
        turn.record(run.report().metric(title, Unit.NANOSECONDS).limit(Server.TAPEKV, LIMIT_NANOS), (double)
                nanos[calls / 2]);
    }
}
