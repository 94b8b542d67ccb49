package dev.tapekv.bench.cost;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Contender;
import dev.tapekv.bench.harness.LogMeter;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.Durability;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import java.util.List;

/** The round trip of commands that need little of their value. */
final class LargeValues {
    /** Its name is its key. */
    private record Value(String name, int bytes) implements Contender {}

    private static final Value SMALL = new Value("TapeKV, 100 bytes", 100);
    private static final Value LARGE = new Value("TapeKV, 63 MiB", 63 << 20);

    /** The arguments that follow the key, and a pattern for the reply. */
    private record Case(String command, String arguments, String reply) {}

    private static final List<Case> CASES = List.of(
            new Case("EXPIRE", " 100000", "1"),
            new Case("TTL", "", "9\\d{4}|100000"),
            new Case("EXISTS", "", "1"),
            new Case("STRLEN", "", SMALL.bytes + "|" + LARGE.bytes),
            new Case("GETRANGE", " -50 -41", "v{10}"));

    private LargeValues() {}

    static void measureAppends(Run run) throws Exception {
        int appends = 4000;
        String piece = "a".repeat(250);
        try (Server server = Server.startTapeKv(run, Durability.EVERYSEC);
                RespClient client = server.connect()) {
            LogMeter log = new LogMeter(server.folder());
            long logBytes = 0;
            for (int i = 0; i < appends; i++) {
                client.call("APPEND", "k", piece);
                logBytes = log.totalBytes();
            }
            BenchFailure.check(client.call("GET", "k").equals(piece.repeat(appends)), "APPEND made another value");
            run.report()
                    .metric("Log for 4,000 APPENDs of 250 bytes", Unit.BYTES)
                    .limit(Server.TAPEKV, 10 << 20)
                    .add(Server.TAPEKV, (double) logBytes);
        }
    }

    static void measure(Run run) throws Exception {
        int calls = run.options().count(20_000, 100);
        try (Server server = Server.startTapeKv(run, Durability.EVERYSEC);
                RespClient client = server.connect()) {
            for (Value value : List.of(SMALL, LARGE)) {
                client.call("SET", value.name, "v".repeat(value.bytes));
            }
            for (Case each : CASES) {
                Metric time = run.report()
                        .metric(each.command + ", a round trip", Unit.NANOSECONDS)
                        .target(LARGE.name, 10, SMALL.name);
                run.takeTurns(each.command, List.of(SMALL, LARGE), (value, turn) -> {
                    String[] command = (each.command + " KEY" + each.arguments).split(" ", -1);
                    command[1] = value.name;
                    String reply = "";
                    long startNanos = System.nanoTime();
                    for (int i = 0; i < calls; i++) {
                        reply = client.call(command);
                    }
                    turn.record(time, (double) (System.nanoTime() - startNanos) / calls);
                    BenchFailure.check(reply.matches(each.reply), each.command + " answered " + reply);
                });
            }
        }
    }
}
