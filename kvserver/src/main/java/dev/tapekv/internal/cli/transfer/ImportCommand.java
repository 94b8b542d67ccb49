package dev.tapekv.internal.cli.transfer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cli.tool.Progress;
import dev.tapekv.internal.cli.tool.RemoteCommand;
import dev.tapekv.internal.json.InvalidEntryException;
import dev.tapekv.internal.json.JsonLines;
import dev.tapekv.internal.json.Piece;
import dev.tapekv.internal.transfer.PieceSink;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Reads its input twice, to check it and then to send it, so that a bad line stops it before any write. */
@Command(
        name = "import",
        description = "Store the keys of an export, or of a running Redis. If a line is bad, nothing is written.")
public final class ImportCommand extends RemoteCommand {
    private static final int PROGRESS_KEYS = 1024;
    /** How a snapshot starts, and an append-only file, and the manifest of several. */
    private static final Pattern REDIS_FILE =
            Pattern.compile("(REDIS|VALKEY)\\d{3}|\\*\\d+\r\n\\$|file \\S+\\.(rdb|aof) seq ");

    private static final int REDIS_FILE_START_BYTES = 128;

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description = "JSON Lines, or an array of entries; - for standard input.")
    @Nullable
    Path file;

    @Mixin
    RedisSource redis = new RedisSource();

    private final SkippedKeys skips = new SkippedKeys(this);
    private long totalKeys;
    private long expiredKeys;

    @Override
    protected int run() throws IOException {
        if ((file == null) == (redis.url == null)) {
            throw wrongUsage("give a FILE or --from, and not both");
        }
        if (file != null && !isStandardInput(file) && (Files.isDirectory(file) || !Files.exists(file))) {
            throw new TapeKvException(file + (Files.exists(file) ? " is a folder, not a file" : ": no such file"));
        }
        try (ImportTarget target = new ImportTarget(server, skips)) {
            if (file == null) {
                send(target, sink -> redis.copy(this, sink, skips, total -> totalKeys = total));
            } else if (!isStandardInput(file) && Files.isRegularFile(file)) {
                importFile(file, target);
            } else {
                try (InputStream pipe = isStandardInput(file) ? stdio.in() : new FileInputStream(file.toFile())) {
                    importPipe(pipe, isStandardInput(file) ? "standard input" : file.toString(), target);
                }
            }
            String expired = expiredKeys == 0 ? "" : ", of which " + expiredKeys + " had expired already";
            String skipped = skips.count() == 0 ? "" : "; skipped " + counted(skips.count(), "key");
            stdio.println("Imported " + counted(target.storedKeys(), "key") + expired + skipped);
        }
        return skips.count() == 0 ? DONE : FAILED;
    }

    private static boolean isStandardInput(Path path) {
        return path.toString().equals("-");
    }

    private void importFile(Path path, ImportTarget store) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ)) {
            check(Channels.newInputStream(channel), path.toString(), channel);
            send(channel, store);
        }
    }

    /** A pipe can be read only once, so it is kept in a temporary file. */
    private void importPipe(InputStream pipe, String name, ImportTarget store) throws IOException {
        try (FileChannel kept =
                FileChannel.open(Files.createTempFile("tapekv", ".jsonl"), READ, WRITE, DELETE_ON_CLOSE)) {
            check(new Tee(pipe, Channels.newOutputStream(kept)), name, kept);
            send(kept, store);
        }
    }

    private void check(InputStream in, String name, FileChannel channel) throws IOException {
        long totalBytes = channel.size();
        long nowMillis = System.currentTimeMillis();
        try (Progress progress = new Progress(stdio, true, "Checking")) {
            JsonLines lines = new JsonLines(unlessOfRedis(in, name));
            for (Piece piece; (piece = lines.next()) != null; ) {
                expiredKeys += piece.expiresAtMillis() != 0 && piece.expiresAtMillis() <= nowMillis ? 1 : 0;
                if (!piece.continued() && totalKeys++ % PROGRESS_KEYS == 0) {
                    progress.update(totalKeys, "keys", channel.position(), totalBytes);
                }
            }
        } catch (InvalidEntryException e) {
            throw new TapeKvException(name + ", " + e.getMessage() + "; nothing was written", e);
        }
    }

    private static InputStream unlessOfRedis(InputStream in, String name) throws IOException {
        PushbackInputStream whole = new PushbackInputStream(in, REDIS_FILE_START_BYTES);
        byte[] start = new byte[REDIS_FILE_START_BYTES];
        int count = Math.max(0, whole.read(start));
        if (REDIS_FILE.matcher(new String(start, 0, count, ISO_8859_1)).lookingAt()) {
            throw new TapeKvException(
                    name + " is a dump or append-only file of Redis or Valkey; start that server on it,"
                            + " and copy its keys with 'tapekv import --from redis://HOST:PORT'");
        }
        whole.unread(start, 0, count);
        return whole;
    }

    private void send(FileChannel channel, ImportTarget target) {
        send(target, sink -> {
            JsonLines lines = new JsonLines(Channels.newInputStream(channel.position(0)));
            for (Piece piece; (piece = lines.next()) != null; ) {
                sink.accept(piece);
            }
        });
    }

    private interface Source {
        void giveTo(PieceSink sink) throws IOException;
    }

    private void send(ImportTarget target, Source source) {
        try (Progress progress = new Progress(stdio, true, "Importing")) {
            source.giveTo(piece -> {
                target.accept(piece);
                if (target.storedKeys() > 0) {
                    progress.update(target.storedKeys(), "keys", target.storedKeys(), totalKeys);
                }
            });
            target.flush();
        } catch (TapeKvException | IOException e) {
            if (totalKeys == 0) {
                throw new TapeKvException(String.valueOf(e.getMessage()), e);
            }
            throw new TapeKvException(
                    "the import stopped after " + target.storedKeys() + " of " + totalKeys
                            + " keys, and is safe to run again: " + e.getMessage(),
                    e);
        }
    }

    /** Keeps a copy of what is read. */
    private static final class Tee extends InputStream {
        private final InputStream source;
        private final OutputStream copy;

        Tee(InputStream source, OutputStream copy) {
            this.source = source;
            this.copy = copy;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int offset, int maxCount) throws IOException {
            int count = source.read(target, offset, maxCount);
            try {
                copy.write(target, offset, Math.max(0, count));
            } catch (IOException e) {
                throw new IOException(
                        "cannot keep the input in " + System.getProperty("java.io.tmpdir") + " (" + e.getMessage()
                                + "); import it from a file instead",
                        e);
            }
            return count;
        }
    }
}
