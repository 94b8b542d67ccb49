package dev.tapekv.bench.harness;

import dev.tapekv.bench.report.Report;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;

/** One run of a benchmark: gives it peers, processes, folders and rounds, and collects its report. */
public final class Run {
    /** The only address that a benchmark listens on or sends to. */
    public static final String LOOPBACK = "127.0.0.1";

    /** A server or a worker of this name runs the code of {@code --baseline} in place of this checkout's. */
    public static final String BASELINE = "TapeKV, baseline";

    static final String SERVER_JAR = "kvserver/target/kvserver.jar";

    private static final int STEADY_BURSTS = 3;
    private static final double LEAST_GAIN = 1.05;

    private final Options options;
    private final Report report;
    private final Workspace workspace;
    private final Set<Integer> portsGiven = new HashSet<>();
    private final long startNanos = System.nanoTime();

    private Run(Options options, Report report, Workspace workspace) {
        this.options = options;
        this.report = report;
        this.workspace = workspace;
    }

    /** Checks that the machine has room, runs the benchmark, and cleans up. Empty if a signal ended it. */
    public static Optional<Report> execute(Benchmark benchmark, Options options, String commandLine) throws Exception {
        Path dataParent = options.data != null ? options.data : options.out;
        requireFolder(options.out);
        requireFolder(dataParent);
        Needs needs = benchmark.needs(options);
        System.err.println(benchmark.name() + ": " + benchmark.summary() + "\nNeeds " + needs + ".");
        needs.require(
                Machine.availableMemoryBytes(), Files.getFileStore(dataParent).getUsableSpace());

        Report report = new Report(benchmark.name(), benchmark.summary());
        report.fact("Command", commandLine);
        report.fact("Started", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
        report.fact("Machine", Machine.describe());
        report.fact("File system", Files.getFileStore(dataParent).type());
        report.fact("Java", System.getProperty("java.vm.name") + " " + Runtime.version());
        report.fact("Rounds", Integer.toString(options.rounds()));
        if (options.baseline != null) {
            report.fact("Baseline", options.baseline.toString());
            report.compare("TapeKV", BASELINE);
        }
        if (options.isReduced()) {
            report.note("This is not the full workload. Do not quote its figures.");
        }
        try (Workspace workspace = new Workspace(dataParent)) {
            Run run = new Run(options, report, workspace);
            try {
                benchmark.run(run);
            } catch (Exception e) {
                Thread.sleep(200); // Ctrl-C reaches the children too, and one may die before this JVM hears of it.
                if (workspace.isAbandoned()) {
                    return Optional.empty();
                }
                throw e;
            }
            report.fact("Took", run.elapsedSeconds() + " s");
        }
        return Optional.of(report);
    }

    public Options options() {
        return options;
    }

    public Report report() {
        return report;
    }

    public void progress(String message) {
        long seconds = elapsedSeconds();
        System.err.printf(Locale.ROOT, "[%d:%02d] %s%n", seconds / 60, seconds % 60, message);
    }

    /** A warm-up, then the rounds. Every contender has one turn in each, and the one that goes first rotates. */
    public <C extends Contender> void takeTurns(String title, List<C> contenders, Turn.Body<? super C> body)
            throws Exception {
        takeTurnsFrom(0, title, contenders, body);
    }

    /** The same without a warm-up, for work that warms itself up or is meant to start cold. */
    public <C extends Contender> void takeColdTurns(String title, List<C> contenders, Turn.Body<? super C> body)
            throws Exception {
        takeTurnsFrom(1, title, contenders, body);
    }

    /**
     * Runs a burst of load. In a warm-up it repeats the burst until three in a row are no faster than the best before
     * them: a JVM that is busy on its only core can take many seconds to compile its code. Returns the last burst.
     */
    public Lap onceWarm(Turn turn, Callable<Lap> burst) throws Exception {
        Lap lap = burst.call();
        double best = lap.perSecond();
        int steadyBursts = turn.isWarmUp() && !options.quick() ? 0 : STEADY_BURSTS;
        while (steadyBursts < STEADY_BURSTS) {
            lap = burst.call();
            steadyBursts = lap.perSecond() > best * LEAST_GAIN ? 0 : steadyBursts + 1;
            best = Math.max(best, lap.perSecond());
        }
        return lap;
    }

    /** Where the peer is. One that is missing is reported, with how to install it, and the run goes on. */
    public Optional<Path> find(Peer peer) {
        Path given = options.peers.get(peer.program());
        Optional<Peer.Found> found = given != null
                ? peer.identify(given)
                : peer.search(System.getenv().getOrDefault("PATH", ""));
        if (found.isPresent()) {
            report.fact(peer.name(), found.get().version());
        } else if (given != null) {
            throw new BenchFailure(given + " is not " + peer.name() + ": its --version does not say so");
        } else {
            report.missing(peer.name(), peer.howToInstall());
            progress(peer.name() + " is missing. " + peer.howToInstall());
        }
        return found.map(Peer.Found::path);
    }

    /** Where a program is that the run cannot do without. */
    public Path require(Peer peer) {
        return find(peer).orElseThrow(() -> new BenchFailure("cannot run without " + peer.name()));
    }

    /** A new, empty folder, deleted when the run ends. */
    public Path newFolder(String name) throws IOException {
        return workspace.newFolder(name);
    }

    /** A port that is free on loopback, and that this run has not given out before. */
    public int freePort() throws IOException {
        while (true) {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (portsGiven.add(socket.getLocalPort())) {
                    return socket.getLocalPort();
                }
            }
        }
    }

    public Child start(String name, Cores cores, List<String> command) throws IOException {
        return workspace.start(name, pinned(cores, command), false);
    }

    /** Starts {@code ./tapekv ARGUMENTS} as a user would, on the Java that runs the benchmark. */
    public Child startTapeKv(String name, Cores cores, List<String> jvmOptions, List<String> arguments)
            throws IOException {
        String launcher = baselineOf(name)
                .map(checkout -> checkout.resolve("tapekv").toString())
                .orElse(System.getProperty("tapekv.launcher"));
        if (launcher == null) {
            throw new BenchFailure("start this benchmark with ./tapekv bench, or set -Dtapekv.launcher to that script");
        }
        ProcessBuilder builder = pinned(cores, concat(List.of(launcher), arguments));
        // A TAPEKV_SYNC or TAPEKV_BIND in the caller's shell must not change what is measured.
        builder.environment().keySet().removeIf(variable -> variable.startsWith("TAPEKV_"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("JAVA_OPTS", String.join(" ", concat(jvmOptions, options.jvmOptions)));
        return workspace.start(name, builder, false);
    }

    /** Starts a JVM on the benchmarks' class path. */
    public Child startJava(String name, Cores cores, List<String> jvmOptions, Class<?> main, String... arguments)
            throws IOException {
        return start(name, cores, javaCommand(name, jvmOptions, main, arguments));
    }

    /** Starts a JVM whose {@code main} calls {@link Worker#serve}. */
    public Worker startWorker(String name, Cores cores, List<String> jvmOptions, Class<?> main, String... arguments)
            throws IOException {
        return new Worker(
                name, workspace.start(name, pinned(cores, javaCommand(name, jvmOptions, main, arguments)), true));
    }

    private <C extends Contender> void takeTurnsFrom(
            int firstRound, String title, List<C> contenders, Turn.Body<? super C> body) throws Exception {
        setFrozen(contenders, true);
        for (int round = firstRound; round <= options.rounds() && !contenders.isEmpty(); round++) {
            List<String> results = new ArrayList<>();
            for (int place = 0; place < contenders.size(); place++) {
                C contender = contenders.get((place + Math.max(0, round - 1)) % contenders.size());
                Turn turn = new Turn(contender.name(), round);
                setFrozen(List.of(contender), false);
                body.take(contender, turn);
                setFrozen(List.of(contender), true);
                results.add(contender.name() + " " + turn.headline());
            }
            String stage = round == 0 ? "warm-up" : "round " + round + " of " + options.rounds();
            progress(title + ", " + stage + ": " + String.join("; ", results));
        }
        setFrozen(contenders, false);
    }

    private static void setFrozen(List<? extends Contender> contenders, boolean frozen)
            throws IOException, InterruptedException {
        for (Contender contender : contenders) {
            for (Child child : contender.frozenBetweenTurns()) {
                child.setFrozen(frozen);
            }
        }
    }

    private List<String> javaCommand(String name, List<String> jvmOptions, Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.addAll(options.jvmOptions);
        command.addAll(List.of("-cp", classPath(name), main.getName()));
        return concat(command, List.of(arguments));
    }

    private String classPath(String name) {
        String own = System.getProperty("java.class.path");
        return baselineOf(name)
                .map(checkout -> checkout.resolve(SERVER_JAR))
                .map(jar -> String.join(File.pathSeparator, jar.toString(), jar.resolveSibling("lib") + "/*", own))
                .orElse(own);
    }

    private Optional<Path> baselineOf(String name) {
        return Optional.ofNullable(name.equals(BASELINE) ? options.baseline : null)
                .map(Path::toAbsolutePath);
    }

    private ProcessBuilder pinned(Cores cores, List<String> command) {
        if (cores != Cores.ANY && !Cores.canPin()) {
            report.note("Nothing was pinned to a core: that needs Linux, taskset and two cores.");
        }
        return new ProcessBuilder(concat(cores.prefix(), command));
    }

    private long elapsedSeconds() {
        return (System.nanoTime() - startNanos) / 1_000_000_000;
    }

    private static void requireFolder(Path folder) {
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new BenchFailure("cannot make the folder " + folder + ": " + e);
        }
        BenchFailure.check(Files.isWritable(folder), "cannot write to " + folder);
    }

    private static List<String> concat(List<String> first, List<String> second) {
        List<String> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }
}
