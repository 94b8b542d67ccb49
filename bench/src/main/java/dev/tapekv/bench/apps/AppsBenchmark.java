package dev.tapekv.bench.apps;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.servers.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Five small applications under load, against one real server. A broken rule fails the run. */
public final class AppsBenchmark implements Benchmark {
    private record Case(String name, Trial trial) {}

    private static final List<Case> CASES = List.of(
            new Case("customers", new CustomersTrial()),
            new Case("events", new EventsTrial()),
            new Case("tickets", new TicketsTrial()),
            new Case("feed", new FeedTrial()),
            new Case("slow", new SlowTrial()));

    @Override
    public String name() {
        return "apps";
    }

    @Override
    public String summary() {
        return "Five small applications, each with a rule that must hold under load.";
    }

    @Override
    public List<String> cases() {
        return CASES.stream().map(Case::name).toList();
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV);
    }

    @Override
    public Needs needs(Options options) {
        return Needs.megabytes(2000, 1000);
    }

    @Override
    public void run(Run run) throws Exception {
        Path jar = Path.of(AppsPlugin.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        BenchFailure.check(Files.isRegularFile(jar), "the procedures must come from a jar; use ./tapekv bench apps");
        Path plugins = run.newFolder("plugins");
        Files.copy(jar, plugins.resolve("apps.jar"));
        Server server = Server.startTapeKv(
                run, Cores.ANY, run.newFolder(Server.TAPEKV), List.of(), List.of("--plugins", plugins.toString()));
        for (Case each : CASES) {
            if (run.options().wantsCase(each.name())) {
                each.trial().run(run, new Trial.Address(server));
            }
        }
        run.report()
                .note(
                        "The clients are threads of one JVM, which shares the cores with the server. They, not the server, may bound a rate.");
    }
}
