package dev.tapekv.internal.cli;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.json.InvalidEntryException;
import dev.tapekv.internal.json.JsonEntry;
import dev.tapekv.internal.json.JsonLines;
import dev.tapekv.internal.remote.RespStore;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Reads its input twice, to check it and then to send it, so that a bad line stops it before any write. */
@Command(name = "import", description = "Store the keys of an export. If a line is bad, nothing is written.")
final class ImportCommand extends RemoteCommand {
    private static final int BATCH_ENTRIES = 1024;
    private static final int BATCH_BYTES = 1 << 20;

    @Parameters(paramLabel = "FILE", description = "JSON Lines, or an array of entries; - for standard input.")
    Path file;

    private final List<Operation> batch = new ArrayList<>();
    private long batchBytes;
    private long checkedKeys;
    private long expiredKeys;
    private long importedKeys;

    @Override
    int run() throws IOException {
        boolean isStandardInput = file.toString().equals("-");
        if (!isStandardInput && (Files.isDirectory(file) || !Files.exists(file))) {
            throw new TapeKvException(file + (Files.exists(file) ? " is a folder, not a file" : ": no such file"));
        }
        try (RespStore store = new RespStore(server.connect())) {
            if (!isStandardInput && Files.isRegularFile(file)) {
                importFile(store);
            } else {
                try (InputStream pipe = isStandardInput ? stdio.in() : new FileInputStream(file.toFile())) {
                    importPipe(pipe, isStandardInput ? "standard input" : file.toString(), store);
                }
            }
        }
        String expired = expiredKeys == 0 ? "" : ", of which " + expiredKeys + " had expired already";
        stdio.println("Imported " + counted(importedKeys, "key") + expired);
        return DONE;
    }

    private void importFile(RespStore store) throws IOException {
        try (FileChannel channel = FileChannel.open(file, READ)) {
            check(Channels.newInputStream(channel), file.toString(), channel);
            send(channel, store);
        }
    }

    /** A pipe can be read only once, so it is kept in a temporary file. */
    private void importPipe(InputStream pipe, String name, RespStore store) throws IOException {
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
            JsonLines lines = new JsonLines(in);
            for (JsonEntry entry; (entry = lines.next()) != null; ) {
                expiredKeys += entry.expiresAtMillis() != 0 && entry.expiresAtMillis() <= nowMillis ? 1 : 0;
                if (checkedKeys++ % BATCH_ENTRIES == 0) {
                    progress.update(checkedKeys, "keys", channel.position(), totalBytes);
                }
            }
        } catch (InvalidEntryException e) {
            throw new TapeKvException(name + ", " + e.getMessage() + "; nothing was written", e);
        }
    }

    private void send(FileChannel channel, RespStore store) throws IOException {
        try (Progress progress = new Progress(stdio, true, "Importing")) {
            JsonLines lines = new JsonLines(Channels.newInputStream(channel.position(0)));
            for (JsonEntry entry; (entry = lines.next()) != null; ) {
                long entryBytes = (long) entry.key().length + entry.value().length;
                if (batch.size() == BATCH_ENTRIES || batchBytes + entryBytes > BATCH_BYTES) {
                    flush(store);
                    progress.update(importedKeys, "keys", importedKeys, checkedKeys);
                }
                batch.add(Operation.put(entry.key(), entry.value())
                        .withExpiryAt(entry.expiresAtMillis())
                        .withMediaType(entry.mediaType()));
                batchBytes += entryBytes;
            }
            flush(store);
        } catch (TapeKvException | IOException e) {
            throw new TapeKvException(
                    "the import stopped after " + importedKeys + " of " + checkedKeys
                            + " keys, and is safe to run again: " + e.getMessage(),
                    e);
        }
    }

    private void flush(RespStore store) {
        if (!batch.isEmpty()) {
            PutCommand.send(store, List.copyOf(batch));
            importedKeys += batch.size();
            batch.clear();
            batchBytes = 0;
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
