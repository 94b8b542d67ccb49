package dev.tapekv.internal.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cli.tool.Progress;
import dev.tapekv.internal.cli.tool.RemoteCommand;
import dev.tapekv.internal.remote.ReplyStream;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.repair.CheckResult;
import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.StoreChecker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Copy a running server's store, as of one moment, to a folder on this machine.")
public final class BackupCommand extends RemoteCommand {
    @Parameters(paramLabel = "DIR", description = "An empty or new folder. 'serve --data DIR' opens it.")
    Path folder;

    private String fileName = "";
    private long fileBytes;
    private long totalBytes;

    @Override
    protected int run() throws IOException {
        StoreCopy.checkVacant(folder);
        try (ReplyStream pieces = server.stream("TAPE.BACKUP");
                StoreCopy copy = StoreCopy.into(folder)) {
            receiveAll(pieces, copy);
        }
        // The server sends its files as they are, and a store with damage in its log does not open.
        CheckResult result = StoreChecker.verify(folder, DamageListener.IGNORED);
        if (!result.isSound()) {
            throw new DamagedDataException(
                    "the backup in " + folder + " is complete, but has the damage of the server's"
                            + " files; 'tapekv verify' names it, and 'tapekv repair' saves the rest");
        }
        stdio.println(
                "Backed up " + counted(result.keys(), "key") + " (" + counted(totalBytes, "byte") + ") to " + folder);
        return DONE;
    }

    private void receiveAll(ReplyStream pieces, StoreCopy copy) {
        try (Progress progress = new Progress(stdio, true, "Backing up")) {
            for (long done = 0; done < pieces.length(); done++) {
                receive(pieces, copy);
                progress.update(totalBytes >> 20, "MiB", done + 1, pieces.length());
            }
            copy.finish();
        } catch (IOException | TapeKvException e) {
            throw new TapeKvException("the backup did not finish, and " + folder + " holds none: " + e.getMessage(), e);
        }
    }

    private void receive(ReplyStream pieces, StoreCopy copy) throws IOException {
        if (!(pieces.next() instanceof List<?> piece
                && piece.size() == 4
                && piece.get(0) instanceof byte[] nameBytes
                && piece.get(1) instanceof Long offset
                && piece.get(2) instanceof Long checksum
                && piece.get(3) instanceof byte[] bytes)) {
            throw new TapeKvException("the server's reply is not a backup");
        }
        String name = new String(nameBytes, UTF_8);
        if (!name.equals(fileName)) {
            fileName = name;
            fileBytes = 0;
        }
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        if (offset != fileBytes || checksum != crc.getValue()) {
            throw new TapeKvException("a piece was damaged on its way here");
        }
        copy.append(name, bytes, bytes.length);
        fileBytes += bytes.length;
        totalBytes += bytes.length;
    }
}
