package dev.tapekv.internal.cli.transfer;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.DamagedDataException;
import dev.tapekv.KeyRange;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.api.AbstractStore;
import dev.tapekv.internal.cli.tool.Progress;
import dev.tapekv.internal.cli.tool.ReadCommand;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.json.Piece;
import dev.tapekv.internal.procedure.OffLockProcedures.Visits;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.remote.CommandSocket;
import dev.tapekv.internal.remote.Commands;
import dev.tapekv.internal.transfer.KeyReader;
import dev.tapekv.internal.transfer.LocalCommands;
import dev.tapekv.internal.transfer.PieceSink;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write the keys of every database and type as JSON Lines.")
public final class ExportCommand extends ReadCommand {
    private static final Path STANDARD_OUTPUT = Path.of("-");

    @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard output.")
    Path file = STANDARD_OUTPUT;

    @Option(names = "--prefix", paramLabel = "PREFIX", description = "Only keys that start with this.")
    String prefixArgument = "";

    private final SkippedKeys skips = new SkippedKeys(this);
    private byte[] prefix = {};
    private long exportedKeys;
    private @Nullable DamagedDataException damage;

    @Override
    protected int run() throws IOException {
        prefix = keyOf("--prefix", prefixArgument);
        try (AbstractStore store = open()) {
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
    protected int statusWhenReaderIsGone() {
        return FAILED;
    }

    /** Only a complete export gets the name, and takes the place of an earlier one. */
    private void replace(Path target, AbstractStore store) throws IOException {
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
        if (damage != null) {
            throw new DamagedDataException(place + " is incomplete: " + damage.getMessage());
        }
        if (skips.count() > 0) {
            throw new TapeKvException(place + " is incomplete: it lacks " + counted(skips.count(), "key"));
        }
    }

    private void write(AbstractStore store, OutputStream out, boolean showProgress) throws IOException {
        try (Progress progress = new Progress(stdio, showProgress, "Exporting");
                JsonGenerator json = Json.FACTORY.createGenerator(out)) {
            json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                    .disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT) // Half an entry must not pass for one.
                    .setRootValueSeparator(null);
            long total = prefix.length == 0 ? store.size() : store.count(KeyRange.startingWith(prefix));
            PieceSink lines = piece -> {
                piece.write(json);
                json.writeRaw('\n');
                exportedKeys += piece.continued() ? 0 : 1;
                progress.update(exportedKeys, "keys", exportedKeys, total);
            };
            try (CommandSocket socket = store instanceof Visits ? null : server.commands()) {
                Commands commands = socket != null ? socket : new LocalCommands((Visits) store);
                KeyReader reader = new KeyReader(commands, lines, skips);
                writeFirstDatabase(store, reader, lines);
                for (int database : reader.databases().keySet()) {
                    if (database != 0) {
                        reader.readDatabase(database, prefix);
                    }
                }
            }
        } catch (DamagedDataException e) {
            damage = e;
        }
    }

    /** A range has the media types, and the order. */
    private void writeFirstDatabase(AbstractStore store, KeyReader reader, PieceSink lines) throws IOException {
        List<byte[]> collections = new ArrayList<>();
        try {
            for (Iterator<Row> rows = store.rowsAndCollectionsStartingWith(prefix); rows.hasNext(); ) {
                Row row = rows.next();
                if (row.isCollection()) {
                    collections.add(row.key());
                }
                if (!row.isCollection() || collections.size() == KeyReader.BATCH_KEYS) {
                    reader.read(collections);
                    collections.clear();
                }
                if (!row.isCollection()) {
                    lines.accept(Piece.ofString(0, row.key(), row.value(), row.expiresAtMillis(), row.type()));
                }
            }
        } catch (DamagedDataException e) {
            damage = e; // A scan tells of it last, so what is written is worth keeping.
        }
        reader.read(collections);
    }
}
