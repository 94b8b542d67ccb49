package dev.tapekv.bench.engines;

import dev.tapekv.bench.harness.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The folder of a {@link Subject}, in that subject's JVM, and the engine that has it open. */
public final class EngineFolder {
    private final Kind kind;
    private final Path folder;
    private Shape shape = Shape.standard(1000);
    private Engine engine;

    /** @param arguments those of the JVM's {@code main} */
    public EngineFolder(String[] arguments) throws IOException {
        kind = Kind.valueOf(arguments[0]);
        folder = Path.of(arguments[1]);
        engine = kind.open(folder, shape);
    }

    public Engine engine() {
        return engine;
    }

    public OrderedEngine orderedEngine() {
        return (OrderedEngine) engine;
    }

    /** Replaces the store by an empty one. */
    public void create(Shape newShape) throws IOException {
        engine.close();
        Folders.delete(folder);
        shape = newShape;
        engine = kind.open(Files.createDirectory(folder), shape);
        System.gc();
    }

    /** Readies a loaded store for reading. Returns the bytes on disk while it was closed. */
    public long reopen() throws IOException {
        engine.optimize();
        engine.close();
        Folders.force(folder);
        long diskBytes = Folders.sizeBytes(folder);
        engine = kind.open(folder, shape);
        return diskBytes;
    }
}
