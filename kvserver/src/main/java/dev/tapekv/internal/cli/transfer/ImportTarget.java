package dev.tapekv.internal.cli.transfer;

import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.cli.keys.PutCommand;
import dev.tapekv.internal.cli.tool.ConnectOptions;
import dev.tapekv.internal.json.Piece;
import dev.tapekv.internal.remote.CommandSocket;
import dev.tapekv.internal.remote.RespStore;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.transfer.PieceSink;
import dev.tapekv.internal.transfer.PieceWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server that an import writes to. Strings of database 0 go in batches, which can carry a media type, and all else
 * as Redis commands. One way is flushed before the other is used, so that the last entry of a key wins.
 */
final class ImportTarget implements PieceSink, AutoCloseable {
    private static final int BATCH_ENTRIES = 1024;
    private static final int BATCH_BYTES = 1 << 20;

    private final ConnectOptions server;
    private final Skips skips;
    private final RespStore store;
    private final List<Operation> batch = new ArrayList<>();
    private @Nullable CommandSocket socket;
    private @Nullable PieceWriter commands;
    private long batchBytes;
    private long acceptedKeys;
    private long storedKeys;

    ImportTarget(ConnectOptions server, Skips skips) {
        this.server = server;
        this.skips = skips;
        store = new RespStore(server.connect());
    }

    /** How many keys have been acknowledged. */
    long storedKeys() {
        return storedKeys;
    }

    @Override
    public void accept(Piece piece) throws IOException {
        boolean batched = piece.type() == ValueType.STRING && piece.database() == 0;
        long bytes = batched ? (long) piece.key().length + piece.value().length : 0;
        if (batched == batch.isEmpty()
                || acceptedKeys - storedKeys >= BATCH_ENTRIES
                || batchBytes + bytes > BATCH_BYTES) {
            flush();
        }
        if (batched) {
            batch.add(Operation.put(piece.key(), piece.value())
                    .withExpiryAt(piece.expiresAtMillis())
                    .withMediaType(piece.mediaType()));
            batchBytes += bytes;
        } else {
            if (commands == null) {
                socket = server.commands();
                commands = new PieceWriter(socket, skips);
            }
            commands.accept(piece);
        }
        acceptedKeys += piece.continued() ? 0 : 1;
    }

    void flush() throws IOException {
        if (!batch.isEmpty()) {
            PutCommand.send(store, List.copyOf(batch));
            batch.clear();
            batchBytes = 0;
        } else if (commands != null) {
            commands.flush();
        }
        storedKeys = acceptedKeys;
    }

    @Override
    public void close() {
        try (store) {
            if (socket != null) {
                socket.close();
            }
        }
    }
}
