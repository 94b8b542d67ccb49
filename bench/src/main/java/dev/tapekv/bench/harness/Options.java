package dev.tapekv.bench.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The command line's options, and the sizes and lengths that follow from them. */
public final class Options {
    @Option(names = "--quick", description = "A short run on little data: shows that it works, not how fast.")
    boolean quick;

    @Option(names = "--out", paramLabel = "DIR", description = "Where reports go (default: ${DEFAULT-VALUE}).")
    Path out = Path.of("bench-results");

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where data is kept during the run (default: beside the reports).")
    @Nullable
    Path data;

    @Option(
            names = "--case",
            paramLabel = "WORDS",
            split = ",",
            description = "Only the cases whose names hold these words, such as get or set-128.")
    List<String> cases = new ArrayList<>();

    @Option(
            names = "--contender",
            paramLabel = "WORDS",
            split = ",",
            description = "Only the contenders whose names hold these words, such as tapekv,valkey.")
    List<String> contenders = new ArrayList<>();

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds (default: 3, or 1 with --quick).")
    @Nullable
    Integer rounds;

    @Option(names = "--seconds", paramLabel = "S", description = "The length of one timed turn.")
    @Nullable
    Double seconds;

    @Option(names = "--size", paramLabel = "FRACTION", description = "Scales the data: 0.1 is a tenth of the keys.")
    double size = 1;

    @Option(
            names = "--field-bytes",
            paramLabel = "N",
            description =
                    "For ycsb: the length of each of a record's 10 fields (default: ${DEFAULT-VALUE}; YCSB's own is 100).")
    int fieldBytes = 10;

    @Option(
            names = "--peer",
            paramLabel = "PROGRAM=PATH",
            description = "Where a peer is, if not on the PATH: redis-server=/opt/bin/redis-server.")
    Map<String, Path> peers = new LinkedHashMap<>();

    @Option(
            names = "--baseline",
            paramLabel = "DIR",
            description = "For wire and map: a built checkout of another commit, which takes turns with this one.")
    @Nullable
    Path baseline;

    @Option(
            names = "--jvm-option",
            paramLabel = "OPTION",
            description = "An option for every JVM that the run starts, such as a profiler's.")
    List<String> jvmOptions = new ArrayList<>();

    public boolean quick() {
        return quick;
    }

    public Path out() {
        return out;
    }

    public int rounds() {
        return rounds != null ? rounds : quick ? 1 : 3;
    }

    /** How many keys, users or documents to use: the workload's figure or the quick one, times {@code --size}. */
    public int count(int full, int whenQuick) {
        return (int) Math.max(1, Math.round((quick ? whenQuick : full) * size));
    }

    /** How long a timed turn lasts, unless {@code --seconds} says otherwise. */
    public Duration turnLength(double fullSeconds, double quickSeconds) {
        return Duration.ofNanos((long) (1e9 * (seconds != null ? seconds : quick ? quickSeconds : fullSeconds)));
    }

    public int fieldBytes() {
        return fieldBytes;
    }

    public boolean wantsCase(String name) {
        return new Filter(cases).accepts(name);
    }

    public boolean wantsContender(String name) {
        return name.equals(Run.BASELINE) ? baseline != null : new Filter(contenders).accepts(name);
    }

    public List<String> jvmOptions() {
        return List.copyOf(jvmOptions);
    }

    /** Whether the run departs from the stated workload, in size or in length. */
    boolean isReduced() {
        return quick || size != 1 || seconds != null || rounds() < 3;
    }

    /** Throws an {@link IllegalArgumentException} that names any option that makes no sense for this benchmark. */
    public void validate(Benchmark benchmark) {
        requirePositive("--rounds", rounds());
        requirePositive("--seconds", seconds == null ? 1 : seconds);
        requirePositive("--size", size);
        requirePositive("--field-bytes", fieldBytes);
        new Filter(cases).requireMatches("--case", benchmark.cases());
        new Filter(contenders).requireMatches("--contender", benchmark.contenders());
        if (baseline != null && !benchmark.contenders().contains(Run.BASELINE)) {
            throw new IllegalArgumentException("--baseline does not work with " + benchmark.name());
        }
        if (baseline != null && !Files.isRegularFile(baseline.resolve(Run.SERVER_JAR))) {
            throw new IllegalArgumentException("--baseline " + baseline + " is not a built checkout");
        }
    }

    private static void requirePositive(String option, double value) {
        if (!Double.isFinite(value) || value <= 0) {
            throw new IllegalArgumentException(option + " must be a number above 0");
        }
    }
}
