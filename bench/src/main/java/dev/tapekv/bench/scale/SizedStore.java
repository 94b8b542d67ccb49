package dev.tapekv.bench.scale;

import dev.tapekv.bench.harness.Child;
import dev.tapekv.bench.harness.Contender;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.LogMeter;
import dev.tapekv.bench.harness.Recording;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.scale.ScaleWorker.Operation;
import dev.tapekv.bench.scale.ScaleWorker.Request;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A store of one size, and the JVM that has it at the moment. */
final class SizedStore implements Contender {
    private static final int PAGE_BYTES = 4096;

    private final Run run;
    private final int keyCount;
    private final Path folder;
    private Worker worker;

    SizedStore(Run run, int keyCount) throws IOException {
        this.run = run;
        this.keyCount = keyCount;
        folder = run.newFolder(name(keyCount));
        worker = startJvm();
    }

    static String name(int keyCount) {
        return "TapeKV, " + Unit.COUNT.format(keyCount) + " keys";
    }

    @Override
    public String name() {
        return name(keyCount);
    }

    @Override
    public List<Child> frozenBetweenTurns() {
        return List.of(child());
    }

    Child child() {
        return worker.child();
    }

    long diskBytes() throws IOException {
        return Folders.sizeBytes(folder);
    }

    /** Brings its files into memory, and into its mappings. */
    void warm(Duration length) throws IOException, InterruptedException {
        Folders.cache(folder);
        repeat(Operation.GET, length);
    }

    Lap once(Operation operation) throws IOException, InterruptedException {
        return repeat(operation, Duration.ZERO);
    }

    /** Returns when the store's background work has stopped too. */
    Lap repeat(Operation operation, Duration length) throws IOException, InterruptedException {
        Lap lap = worker.call(new Request(operation, length.toNanos()), Lap.class);
        child().awaitIdle(Duration.ofSeconds(30));
        return lap;
    }

    /** Kills the JVM, and opens the store in a new one. Returns the time to open. */
    Lap killAndOpen() throws IOException, InterruptedException {
        child().kill();
        worker = startJvm();
        return once(Operation.OPEN);
    }

    /** Returns at once, and leaves the JVM writing. */
    void keepWriting(Duration eachWrite) throws IOException {
        worker.call(new Request(Operation.KEEP_WRITING, eachWrite.toNanos()), Lap.class);
    }

    record Saved(long checkpointBytes, long logBytes) {}

    /** Waits, and counts from the end of the first checkpoint, which is owed for earlier writes, to the end of the last. */
    Saved watchCheckpoints(Duration length) throws IOException, InterruptedException {
        File file = folder.resolve("checkpoint").toFile();
        Saved saved = new Saved(0, 0);
        LogMeter log = new LogMeter(folder);
        long firstLogBytes = -1;
        long seen = file.lastModified();
        for (long end = System.nanoTime() + length.toNanos(); System.nanoTime() < end; Thread.sleep(100)) {
            long modified = file.lastModified();
            long logBytes = log.totalBytes();
            if (modified != seen && firstLogBytes < 0) {
                firstLogBytes = logBytes;
            } else if (modified != seen) {
                saved = new Saved(saved.checkpointBytes + file.length(), logBytes - firstLogBytes);
            }
            seen = modified;
        }
        return saved;
    }

    /** Kills the JVM, and returns the time that a new one takes to open the store and answer a get and a range. */
    long killAndReadRange() throws IOException {
        child().kill();
        worker = startJvm();
        return worker.call(new Request(Operation.OPEN, 0), Lap.class).nanos()
                + worker.call(new Request(Operation.RANGE, 0), Lap.class).nanos();
    }

    /** Reads with the second half of every file dropped from the page cache. That needs GNU dd. */
    Recording readHalfCached() throws IOException, InterruptedException {
        once(Operation.CLOSE); // Pages that are mapped cannot be dropped.
        Folders.force(folder);
        for (Path file : Folders.files(folder)) {
            long half = Files.size(file) / PAGE_BYTES / 2;
            List<String> dd =
                    List.of("dd", "if=" + file, "iflag=nocache", "bs=" + PAGE_BYTES, "skip=" + half, "count=0");
            run.start("dd", Cores.ANY, dd).output();
        }
        once(Operation.OPEN);
        return worker.call(new Request(Operation.COLD_GET, 0), Recording.class);
    }

    private Worker startJvm() throws IOException {
        return run.startWorker(
                name(),
                Cores.ANY,
                List.of("-Xmx64m"),
                ScaleWorker.class,
                folder.toString(),
                Integer.toString(keyCount));
    }
}
