package dev.tapekv.bench.engines;

import dev.tapekv.bench.harness.Child;
import dev.tapekv.bench.harness.Contender;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An engine in a JVM of its own, as the benchmark sees it. The JVM's side is an {@link EngineFolder}. */
public record Subject(Kind kind, Worker worker, Path folder, int entries) implements Contender {
    private static final Duration SETTLING_LIMIT = Duration.ofSeconds(30);

    /** Starts {@code main} for each kind that the run wants. Its arguments: kind, folder, entries, and {@code more}. */
    public static List<Subject> startAll(Run run, List<Kind> kinds, int entries, Class<?> main, String... more)
            throws IOException {
        List<Subject> subjects = new ArrayList<>();
        for (Kind kind : kinds) {
            if (run.options().wantsContender(kind.title)) {
                Path folder = run.newFolder(kind.title);
                String[] arguments = Stream.concat(
                                Stream.of(kind.name(), folder.toString(), Integer.toString(entries)), Stream.of(more))
                        .toArray(String[]::new);
                Worker worker = run.startWorker(kind.title, Cores.ANY, kind.jvmOptions(entries), main, arguments);
                subjects.add(new Subject(kind, worker, folder, entries));
            }
        }
        return subjects;
    }

    @Override
    public String name() {
        return kind.title;
    }

    @Override
    public List<Child> frozenBetweenTurns() {
        return List.of(worker.child());
    }

    public Lap call(Object request) throws IOException {
        return worker.call(request, Lap.class);
    }

    /** Also waits for the work that the request leaves to the background. */
    public Lap callAndSettle(Object request) throws IOException, InterruptedException {
        Lap lap = call(request);
        worker.child().awaitIdle(SETTLING_LIMIT);
        return lap;
    }

    /** Ends the JVM, and deletes its store. */
    public void discard() throws IOException {
        worker.close();
        Folders.delete(folder);
    }
}
