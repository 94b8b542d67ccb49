package dev.tapekv.internal.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.internal.store.support.PeriodicTask;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/** Has files read again once they have changed and then stayed alike for a second, since a renewal writes them one by one. */
final class FileFollower {
    private static final System.Logger LOG = System.getLogger(FileFollower.class.getName());

    private final String what;
    private final List<Path> files;
    private final Runnable read;

    private List<String> seenStamps;
    private List<String> triedStamps;

    /**
     * Make it before the files are first read.
     *
     * @param read throws a {@link StartupException} if they cannot be used
     */
    FileFollower(String what, List<Path> files, Runnable read) {
        this.what = what;
        this.files = files;
        this.read = read;
        seenStamps = stampsOf(files);
        triedStamps = seenStamps;
    }

    /** For as long as the process runs. */
    void start() {
        new PeriodicTask(
                        "tapekv-certificate",
                        SECONDS.toNanos(1),
                        this::check,
                        failure -> LOG.log(Level.ERROR, "cannot check the files of the " + what, failure))
                .start();
    }

    private void check() {
        List<String> stamps = stampsOf(files);
        if (stamps.equals(seenStamps) && !stamps.equals(triedStamps)) {
            triedStamps = stamps;
            try {
                read.run();
            } catch (StartupException e) {
                LOG.log(Level.WARNING, "the old " + what + " stays in use: " + e.getMessage());
            }
        }
        seenStamps = stamps;
    }

    private static List<String> stampsOf(List<Path> files) {
        return files.stream().map(FileFollower::stampOf).toList();
    }

    /** Links are followed, so it also changes when one is pointed elsewhere. A pipe cannot be read twice, and has none. */
    private static String stampOf(Path file) {
        try {
            BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
            List<Object> stamp = List.of(
                    String.valueOf(seen.fileKey()), seen.lastModifiedTime(), seen.size(), Files.isReadable(file));
            return seen.isRegularFile() ? stamp.toString() : "";
        } catch (IOException missing) {
            return "missing";
        }
    }
}
