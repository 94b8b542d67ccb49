package dev.tapekv.internal.cli.tool;

import dev.tapekv.TapeKvException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the tools share: standard streams of bytes, and one plain line for each failure that is no bug. */
public abstract class ToolCommand implements Callable<Integer> {
    protected static final int DONE = 0;
    public static final int FAILED = 1;

    @Spec
    CommandSpec spec;

    public Stdio stdio = Stdio.ofProcess();

    /** Returns the exit status. */
    protected abstract int run() throws IOException;

    @Override
    public final Integer call() throws IOException {
        try {
            try {
                return run();
            } finally {
                stdio.out().flush();
            }
        } catch (Stdio.ReaderGone e) {
            return statusWhenReaderIsGone();
        } catch (NoSuchFileException e) {
            throw new TapeKvException(e.getFile() + ": no such file or folder", e);
        } catch (AccessDeniedException e) {
            throw new TapeKvException(e.getFile() + ": permission denied", e);
        } catch (FileAlreadyExistsException e) {
            throw new TapeKvException(e.getFile() + " is in the way", e);
        } catch (OutOfMemoryError e) {
            throw new TapeKvException("the heap is too small for so large a value; raise it with JAVA_OPTS=-Xmx1g", e);
        }
    }

    /** As in {@code tapekv scan | head}: the reader has all that it wants. */
    protected int statusWhenReaderIsGone() {
        return DONE;
    }

    public ParameterException wrongUsage(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    public void warn(String line) {
        stdio.err().println("tapekv: " + line);
    }

    public static void printFailure(CommandLine command, Exception failure) {
        command.getErr().println("tapekv: " + oneLine(failure.getMessage()));
    }

    public static String oneLine(@Nullable String message) {
        return String.valueOf(message).replaceAll("\\p{Cntrl}+", " ");
    }

    public static String counted(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
