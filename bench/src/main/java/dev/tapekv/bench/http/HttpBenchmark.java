package dev.tapekv.bench.http;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Child;
import dev.tapekv.bench.harness.Contender;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.Durability;
import dev.tapekv.bench.servers.KeySpace;
import dev.tapekv.bench.servers.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** GET and PUT over HTTP under {@code wrk}, with the server on one core and the load on another. */
public final class HttpBenchmark implements Benchmark {
    private static final String VERTX = "Vert.x";
    private static final int SAMPLES = 200;

    private record Site(String name, Child child, int port) implements Contender {
        @Override
        public List<Child> frozenBetweenTurns() {
            return List.of(child);
        }

        String url() {
            return "http://" + Run.LOOPBACK + ":" + port;
        }

        String get(int number) throws IOException {
            URI uri = URI.create(url() + "/kv/" + KeySpace.key(number));
            try (InputStream body = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                return new String(body.readAllBytes(), StandardCharsets.ISO_8859_1);
            }
        }
    }

    @Override
    public String name() {
        return "http";
    }

    @Override
    public String summary() {
        return "GET and PUT over HTTP from 50 connections, against bare Vert.x answering from a HashMap.";
    }

    @Override
    public List<String> cases() {
        return List.of("get", "put");
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV, VERTX);
    }

    @Override
    public Needs needs(Options options) {
        long thousands = keys(options).keyCount() / 1000;
        return Needs.megabytes(800 + 2 * thousands, 500 + thousands / 2);
    }

    @Override
    public void run(Run run) throws Exception {
        Wrk wrk = new Wrk(run);
        KeySpace keys = keys(run.options());
        run.report().fact("Data", keys.keyCount() + " keys with values of " + KeySpace.VALUE_BYTES + " bytes");
        List<Site> sites = start(run, keys);
        for (String name : cases()) {
            if (run.options().wantsCase(name)) {
                measure(run, wrk, name.toUpperCase(Locale.ROOT), sites, keys);
            }
        }
        run.report().note("Vert.x keeps nothing on disk. TapeKV logs every PUT, and forces the log every second.");
        run.report()
                .checked("No request failed or got an error status. After every turn, " + SAMPLES
                        + " random keys held the right bytes.");
    }

    private static List<Site> start(Run run, KeySpace keys) throws Exception {
        List<Site> sites = new ArrayList<>();
        if (run.options().wantsContender(Server.TAPEKV)) {
            run.progress("Loading " + keys.keyCount() + " keys into " + Server.TAPEKV);
            Server server = Server.startTapeKv(run, Durability.EVERYSEC);
            keys.load(server);
            sites.add(new Site(server.name(), server.child(), server.httpPort()));
        }
        if (run.options().wantsContender(VERTX)) {
            run.progress("Loading " + keys.keyCount() + " keys into " + VERTX);
            int port = run.freePort();
            String[] arguments = {Integer.toString(port), Integer.toString(keys.keyCount())};
            Child child = run.startJava(VERTX, Cores.SERVER, VertxServer.JVM_OPTIONS, VertxServer.class, arguments);
            sites.add(new Site(VERTX, child, port));
        }
        for (Site site : sites) {
            site.child().awaitReady(() -> !site.get(0).isEmpty());
        }
        return sites;
    }

    private static void measure(Run run, Wrk wrk, String method, List<Site> sites, KeySpace keys) throws Exception {
        Metric rate = run.report().metric(method, Unit.PER_SECOND).target(Server.TAPEKV, 1, VERTX);
        Metric cpu = run.report().metric(method + ": server CPU a request", Unit.NANOSECONDS);
        Duration length = run.options().turnLength(2, 1);
        run.takeTurns(method, sites, (site, turn) -> {
            long cpuBefore = site.child().cpuNanos();
            Lap lap = run.onceWarm(turn, () -> {
                Lap burst = wrk.measure(site.name(), site.url(), method, keys, turn.round(), length);
                site.child().awaitIdle(Duration.ofSeconds(10));
                return burst;
            });
            turn.record(rate, lap.perSecond());
            turn.record(cpu, (double) (site.child().cpuNanos() - cpuBefore) / lap.operations());
            spotCheck(site, keys, method.equals("PUT") ? lap.operations() : 0);
        });
    }

    private static void spotCheck(Site site, KeySpace keys, long puts) throws IOException {
        int rewritten = 0;
        for (int number :
                new SplittableRandom().ints(SAMPLES, 0, keys.keyCount()).toArray()) {
            String value = site.get(number);
            String loaded = KeySpace.value(number);
            if (puts > 0 && value.equals(loaded.substring(0, KeySpace.DIGITS) + Wrk.PUT_SUFFIX)) {
                rewritten++;
            } else {
                BenchFailure.check(value.equals(loaded), site.name() + " has " + value + " at " + KeySpace.key(number));
            }
        }
        // With a tenth of the keys rewritten, a sample that shows none is a one in a billion chance.
        BenchFailure.check(rewritten > 0 || puts < keys.keyCount() / 9, site.name() + " stored none of the PUTs");
    }

    private static KeySpace keys(Options options) {
        return new KeySpace(options.count(1_000_000, 10_000));
    }
}
