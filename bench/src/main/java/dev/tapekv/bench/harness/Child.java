package dev.tapekv.bench.harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A process that the run started. Its output goes to a log, whose end is shown when it fails. */
public final class Child implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final long NANOS_A_TICK = 10_000_000;
    private static final int LOG_LINES_SHOWN = 20;

    private final String name;
    private final Process process;
    private final Path log;
    private volatile boolean frozen;

    Child(String name, Process process, Path log) {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    public long pid() {
        return process.pid();
    }

    /** Waits for a successful exit, and returns what the process printed. */
    public String output() throws IOException, InterruptedException {
        if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw failure("did not finish in " + PATIENCE.toMinutes() + " minutes");
        }
        if (process.exitValue() != 0) {
            throw failure("ended with status " + process.exitValue());
        }
        return readLog();
    }

    /** Polls until {@code isReady} says yes. An {@link IOException} from it means "not yet". */
    public void awaitReady(Callable<Boolean> isReady) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        String obstacle = "";
        while (process.isAlive() && System.nanoTime() - deadline < 0) {
            try {
                if (isReady.call()) {
                    return;
                }
            } catch (IOException e) {
                obstacle = " (" + e.getMessage() + ")";
            }
            Thread.sleep(10);
        }
        throw failure(process.isAlive() ? "never became ready" + obstacle : "ended with status " + process.exitValue());
    }

    /** The CPU time of all its threads so far, and of the processes that it forked, to 10 ms. */
    public long cpuNanos() {
        return cpuNanos(process.toHandle())
                + process.descendants().mapToLong(Child::cpuNanos).sum();
    }

    /**
     * Waits, at most {@code limit}, until background work such as compaction has stopped, so that it neither escapes
     * the CPU count nor slows the next contender.
     */
    public void awaitIdle(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        boolean idle;
        do {
            long before = cpuNanos();
            Thread.sleep(60);
            idle = cpuNanos() - before <= NANOS_A_TICK
                    && process.descendants().findAny().isEmpty();
        } while (!idle && System.nanoTime() - deadline < 0);
    }

    /** Resident memory, mapped files included. Empty off Linux. */
    public Optional<Long> residentBytes() {
        return Machine.bytesField(Path.of("/proc", Long.toString(pid()), "status"), "VmRSS");
    }

    /** Resident memory that no file backs, and that the system therefore cannot drop. Empty off Linux. */
    public Optional<Long> anonymousBytes() {
        return Machine.bytesField(Path.of("/proc", Long.toString(pid()), "status"), "RssAnon");
    }

    /** What it has read from storage, past the page cache. It needs Linux. */
    public long diskReadBytes() {
        return Long.parseLong(Machine.field(Path.of("/proc", Long.toString(pid()), "io"), "read_bytes")
                .orElseThrow(() -> new BenchFailure("this system does not tell what a process reads from its disk")));
    }

    /** Stops or continues every thread of the process. */
    public void setFrozen(boolean freeze) throws IOException, InterruptedException {
        if (frozen != freeze && process.isAlive()) {
            new ProcessBuilder("sh", "-c", "kill -s " + (freeze ? "STOP " : "CONT ") + pid())
                    .start()
                    .waitFor();
            frozen = freeze;
        }
    }

    /** {@code kill -9}, for the processes that it forked too. Returns when it is gone. */
    public void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    /** Asks it to stop, so that a profiler can write its file, and kills it if it does not. */
    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        if (!frozen) {
            process.destroy();
            process.onExit().completeOnTimeout(process, 15, TimeUnit.SECONDS).join();
        }
        descendants.forEach(ProcessHandle::destroyForcibly);
        kill();
    }

    /** A failure that shows the end of the log. */
    public BenchFailure failure(String what) throws IOException {
        List<String> lines = readLog().lines().toList();
        List<String> end = lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size());
        return new BenchFailure(name + " " + what + (end.isEmpty() ? "" : ":\n  " + String.join("\n  ", end)));
    }

    Process process() {
        return process;
    }

    private String readLog() throws IOException {
        return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }

    private static long cpuNanos(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc", Long.toString(process.pid()), "stat"));
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            long ticks = 0;
            for (int field = 11; field <= 14; field++) { // utime, stime, and both of the children that have ended
                ticks += Long.parseLong(fields[field]);
            }
            return ticks * NANOS_A_TICK;
        } catch (IOException notLinuxOrGone) {
            return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos();
        }
    }
}
