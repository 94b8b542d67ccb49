package dev.tapekv.internal.cli.admin;

import static dev.tapekv.internal.cli.tool.ToolCommand.counted;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.internal.cli.tool.KeyText;
import dev.tapekv.internal.cli.tool.Stdio;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.store.repair.CheckResult;
import dev.tapekv.internal.store.repair.DamageListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints every damaged place, and the first harmed keys. There may be millions of those, so a file takes them all. */
final class DamageReport implements DamageListener, AutoCloseable {
    private static final Map<Harm, Integer> MAX_PRINTED_KEYS =
            Map.of(Harm.LOST, 1000, Harm.STALE, 1000, Harm.INCOMPLETE, 1000, Harm.MAY_BE_STALE, 10);

    private final Stdio stdio;
    private final Path folder;
    private final @Nullable Path listFile;
    private final Map<Harm, Long> counts = new EnumMap<>(Harm.class);
    private @Nullable JsonGenerator list;

    /** @param listFile created once there is a key to list; null for none */
    DamageReport(Stdio stdio, Path folder, @Nullable Path listFile) {
        this.stdio = stdio;
        this.folder = folder;
        this.listFile = listFile;
    }

    @Override
    public void damage(String fileName, long offset, String what) {
        print("damaged: " + folder.resolve(fileName) + " at offset " + offset + ": " + what);
    }

    @Override
    public void note(String text) {
        print("note: " + text);
    }

    @Override
    public void harmedKey(int database, byte[] key, Harm harm) {
        String label = harm.name().toLowerCase(Locale.ROOT);
        if (counts.merge(harm, 1L, Long::sum) <= MAX_PRINTED_KEYS.getOrDefault(harm, 0)) {
            print(label.replace('_', ' ') + ": " + KeyText.quote(key)
                    + (database == 0 ? "" : " in database " + database));
        }
        if (listFile != null) {
            try {
                addToList(listFile, database, key, label);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot write " + listFile + ": " + e.getMessage(), e);
            }
        }
    }

    private void addToList(Path file, int database, byte[] key, String label) throws IOException {
        if (list == null) {
            list = Json.FACTORY.createGenerator(Files.newOutputStream(file)).setRootValueSeparator(null);
        }
        list.writeStartObject();
        Json.writeBytesField(list, "key", key);
        if (database != 0) {
            list.writeNumberField("database", database);
        }
        list.writeStringField("harm", label);
        list.writeEndObject();
        list.writeRaw('\n');
    }

    @Override
    public void complete() throws IOException {
        if (list != null && listFile != null) {
            list.flush();
            try (FileChannel written = FileChannel.open(listFile, StandardOpenOption.WRITE)) {
                written.force(true);
            }
        }
    }

    void printHarm(CheckResult result) {
        long lost = countOf(Harm.LOST) + result.unnamedLostKeys();
        if (lost > 0) {
            long unnamed = result.unnamedLostKeys();
            print("Lost: " + counted(lost, "key") + (unnamed == 0 ? "" : ", " + unnamed + " of them without a name")
                    + ".");
        }
        if (result.moreMayBeLost()) {
            print("Keys that were written only in the unreadable parts are lost, and not all can be named or counted.");
        }
        if (countOf(Harm.STALE) > 0) {
            print("Stale, with an older value in place of the lost one: " + counted(countOf(Harm.STALE), "key") + ".");
        }
        if (countOf(Harm.INCOMPLETE) > 0) {
            print("Incomplete, with elements that are lost or stale: " + counted(countOf(Harm.INCOMPLETE), "key")
                    + ".");
        }
        if (countOf(Harm.MAY_BE_STALE) > 0) {
            print("May be stale, if an unreadable part changed or deleted them: "
                    + counted(countOf(Harm.MAY_BE_STALE), "key") + ".");
        }
        if (counts.isEmpty() && lost == 0 && !result.moreMayBeLost()) {
            print("No key is known to be lost or stale.");
        } else if (list != null) {
            print("All the names are in " + listFile + ".");
        }
    }

    boolean mayHaveIncompleteKeys() {
        return countOf(Harm.INCOMPLETE) + countOf(Harm.MAY_BE_STALE) > 0;
    }

    private long countOf(Harm harm) {
        return counts.getOrDefault(harm, 0L);
    }

    /** The work goes on, and sets the exit status, even if nobody reads about it any more. */
    void print(String line) {
        try {
            stdio.println(line);
            stdio.out().flush();
        } catch (Stdio.ReaderGone e) {
            return;
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    @Override
    public void close() throws IOException {
        if (list != null) {
            list.close();
        }
    }
}
