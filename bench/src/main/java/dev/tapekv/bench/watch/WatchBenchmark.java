package dev.tapekv.bench.watch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.KeyRange;
import dev.tapekv.WatchStart;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Contender;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Turn;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.report.Latency;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.Durability;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import dev.tapekv.bench.watch.WatchWorker.Request;
import dev.tapekv.bench.watch.WatchWorker.Task;
import dev.tapekv.internal.watch.WatchEncoding;
import dev.tapekv.internal.watch.WatchQuery;
import java.util.List;
import org.HdrHistogram.Histogram;

/** What watches cost writers, how fast one reads, and how soon it hears of a write. */
public final class WatchBenchmark implements Benchmark {
    private static final String IDLE = "idle";
    private static final String FOLLOW = "follow";
    private static final String LATENCY = "latency";
    private static final int IDLE_WATCHES = 1000;
    private static final String KEY = "watched";

    private record Setup(String name, Task task, int idleWatches) implements Contender {}

    @Override
    public String name() {
        return "watch";
    }

    @Override
    public String summary() {
        return "What idle watches cost a writer, how fast one follows, and a write's way to its event against PUBLISH.";
    }

    @Override
    public List<String> cases() {
        return List.of(IDLE, FOLLOW, LATENCY);
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV, Peer.VALKEY.name());
    }

    @Override
    public Needs needs(Options options) {
        long megabytes = 100L + puts(options) / 6000;
        return Needs.megabytes(500 + megabytes, megabytes);
    }

    private static int puts(Options options) {
        return options.count(5_000_000, 100_000);
    }

    @Override
    public void run(Run run) throws Exception {
        if (run.options().wantsCase(IDLE) && run.options().wantsContender(Server.TAPEKV)) {
            Setup none = new Setup("TapeKV, no watch", Task.WRITE, 0);
            Setup idle = new Setup("TapeKV, 1,000 idle watches", Task.WRITE, IDLE_WATCHES);
            Metric rate = run.report().metric("Embedded puts", Unit.PER_SECOND);
            embedded(run, rate.target(idle.name, 0.95, none.name), List.of(none, idle));
            run.report().checked("No idle watch had a change, and each then had the one that was written for it.");
        }
        if (run.options().wantsCase(FOLLOW) && run.options().wantsContender(Server.TAPEKV)) {
            Setup live = new Setup("TapeKV, beside the writer", Task.FOLLOW_LIVE, 0);
            Setup history = new Setup("TapeKV, from the history", Task.FOLLOW_HISTORY, 0);
            Metric rate = run.report().metric("Changes that one embedded watch follows", Unit.PER_SECOND);
            embedded(run, rate.limit(live.name, 1e6).limit(history.name, 1e6), List.of(live, history));
            run.report().checked("The listener read every key and value, once and in order.");
        }
        if (run.options().wantsCase(LATENCY)) {
            latency(run);
        }
        run.report()
                .fact("Sizes", WatchWorker.KEY_BYTES + "-byte new keys, " + WatchWorker.VALUE_BYTES + "-byte values");
    }

    private static void embedded(Run run, Metric rate, List<Setup> setups) throws Exception {
        String folder = run.newFolder("watch").resolve("store").toString();
        try (Worker worker = run.startWorker(Server.TAPEKV, Cores.ANY, List.of(), WatchWorker.class, folder)) {
            run.takeTurns(rate.title(), setups, (setup, turn) -> {
                Request request = new Request(setup.task, setup.idleWatches, puts(run.options()));
                turn.record(rate, worker.call(request, Lap.class).perSecond());
            });
        }
    }

    private static void latency(Run run) throws Exception {
        Metric median = run.report()
                .metric("From a write to its event over TCP, median", Unit.NANOSECONDS)
                .target(Server.TAPEKV, 1.5, Peer.VALKEY.name());
        Latency all = run.report().latency("From a write to its event over TCP");
        List<Server> servers = Server.startAll(run, Durability.EVERYSEC, Peer.VALKEY);
        run.takeTurns(median.title(), servers, (server, turn) -> {
            Histogram nanos = timeEvents(run, server, turn);
            turn.record(median, (double) nanos.getValueAtPercentile(50));
            turn.record(all, nanos);
        });
        Server.closeAll(servers);
        run.report().checked("Each event carried the value that had just been sent.");
        run.report()
                .note(
                        "One thread sends a SET, or to Valkey a PUBLISH, and then reads the event from a second connection.");
    }

    private static Histogram timeEvents(Run run, Server server, Turn turn) throws Exception {
        boolean ours = server.name().startsWith(Server.TAPEKV);
        try (RespClient writer = server.connect();
                RespClient reader = server.connect()) {
            if (ours) {
                KeyRange range = KeyRange.startingWith(KEY.getBytes(ISO_8859_1));
                WatchQuery query = new WatchQuery(range, WatchStart.now(), WatchQuery.Values.WHERE_KNOWN);
                reader.call("TAPE.WATCH", new String(WatchEncoding.encode(query), ISO_8859_1));
            } else {
                reader.call("SUBSCRIBE", KEY);
            }
            Histogram nanos = Latency.newHistogram();
            Lap.Step event = () -> {
                String value = Long.toString(System.nanoTime())
                        .repeat(WatchWorker.VALUE_BYTES)
                        .substring(0, WatchWorker.VALUE_BYTES);
                writer.send(ours ? "SET" : "PUBLISH", KEY, value);
                long startNanos = System.nanoTime();
                writer.flush();
                String received;
                do {
                    received = reader.reply();
                } while (received.length() < value.length()); // A heartbeat.
                nanos.recordValue(System.nanoTime() - startNanos);
                BenchFailure.check(received.endsWith(value), server.name() + " sent another value");
                writer.reply();
                return 1;
            };
            run.onceWarm(turn, () -> {
                nanos.reset();
                return Lap.repeat(run.options().turnLength(2, 0.2).toNanos(), event);
            });
            return nanos;
        }
    }
}
