package dev.tapekv.internal.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.json.JsonEntry;
import dev.tapekv.internal.remote.RespStore;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write every key and value as JSON Lines.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExportCommand extends ToolCommand {
    private static final Path STANDARD_OUTPUT = Path.of("-");

    @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard output.")
    Path file = STANDARD_OUTPUT;

    @Mixin
    ConnectOptions server;

    private long exportedKeys;
    private long damagedKeys;

    @Override
    int run() throws IOException {
        try (RespStore store = new RespStore(server.connect())) {
            if (file.equals(STANDARD_OUTPUT) || file.equals(Path.of("/dev/stdout"))) {
                write(store, stdio.out(), !stdio.outIsTerminal());
                checkComplete("the export");
            } else if (Files.exists(file) && !Files.isRegularFile(file)) {
                try (OutputStream pipeOrDevice = Files.newOutputStream(file)) {
                    write(store, pipeOrDevice, true);
                }
                checkComplete("the export");
            } else {
                replace(Files.exists(file) ? file.toRealPath() : file, store);
                stdio.println("Exported " + counted(exportedKeys, "key") + " to " + file);
            }
            return DONE;
        }
    }

    @Override
    int statusWhenReaderIsGone() {
        return Main.FAILED;
    }

    /** Only a complete export gets the name, and takes the place of an earlier one. */
    private void replace(Path target, RespStore store) throws IOException {
        Path partial = target.resolveSibling(target.getFileName() + ".partial");
        Files.deleteIfExists(partial);
        try (FileChannel channel = FileChannel.open(partial, CREATE_NEW, WRITE)) {
            if (Files.exists(target) && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
            }
            write(store, Channels.newOutputStream(channel), true);
            channel.force(false);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            Files.deleteIfExists(partial);
            throw e;
        }
        checkComplete(partial.toString());
        Files.move(partial, target, ATOMIC_MOVE);
    }

    private void checkComplete(String place) {
        if (damagedKeys > 0) {
            throw new DamagedDataException(
                    place + " has every sound key, but lacks " + counted(damagedKeys, "damaged key")
                            + "; stop the server, and 'tapekv verify' names what is lost");
        }
    }

    private void write(RespStore store, OutputStream out, boolean showProgress) throws IOException {
        try (Progress progress = new Progress(stdio, showProgress, "Exporting");
                JsonGenerator json = Json.FACTORY.createGenerator(out)) {
            json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                    .disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT) // Half an entry must not pass for one.
                    .setRootValueSeparator(null);
            long total = store.size();
            long cursor = 0;
            do {
                ScanPage page = store.unorderedPage(cursor, new byte[0], true);
                for (int i = 0; i < page.keys().size(); i++) {
                    writeEntry(json, store, page.keys().get(i), page.outcomes().get(i));
                }
                damagedKeys += page.damagedSkipped();
                progress.update(exportedKeys, "keys", exportedKeys, total);
                cursor = page.cursor();
            } while (cursor != 0);
        }
    }

    private void writeEntry(JsonGenerator json, RespStore store, byte[] key, Outcome listed) throws IOException {
        Outcome found = listed.value() != null ? listed : fetchLarge(store, key, listed);
        byte[] value = found.value();
        if (value != null) {
            new JsonEntry(key, value, found.expiresAtMillis(), found.mediaType()).write(json);
            json.writeRaw('\n');
            exportedKeys++;
        }
    }

    /** A plain get takes none of the server's heap. Its value goes with the page's expiry if the version is the same. */
    private Outcome fetchLarge(RespStore store, byte[] key, Outcome listed) {
        try {
            byte[] value = store.get(key);
            return ask(store, Operation.Kind.HEAD, key).version() == listed.version()
                    ? new Outcome(true, listed.version(), value, listed.expiresAtMillis(), listed.mediaType())
                    : ask(store, Operation.Kind.GET, key);
        } catch (DamagedDataException e) {
            damagedKeys++;
            return Outcome.ABSENT;
        }
    }

    private static Outcome ask(RespStore store, Operation.Kind kind, byte[] key) {
        return store.apply(List.of(Operation.of(kind, key))).outcomes().get(0);
    }
}
