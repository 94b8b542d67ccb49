package dev.tapekv.internal.transfer;

import dev.tapekv.internal.json.Piece;
import dev.tapekv.internal.json.Piece.Section;
import dev.tapekv.internal.remote.Commands;
import dev.tapekv.internal.remote.ErrorReply;
import dev.tapekv.internal.store.format.ValueType;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Stores pieces through a pipeline. A key that the server refuses, as past a limit or malformed, is reported. */
public final class PieceWriter implements PieceSink {
    private static final int MAX_UNANSWERED = 512;
    private static final int ROWS_PER_COMMAND = 256;
    private static final int BYTES_PER_COMMAND = 1 << 20;
    private static final String SCRATCH_GROUP = "tapekv-import";

    /** Not the piece, which may be large. */
    @SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
    private record Origin(int database, byte[] key) {}

    private final RedisCalls server;
    private final Skips skips;
    private final Queue<Origin> unanswered = new ArrayDeque<>();
    private Origin origin = new Origin(0, new byte[0]);
    private @Nullable Origin refused;

    public PieceWriter(Commands commands, Skips skips) {
        server = new RedisCalls(commands);
        this.skips = skips;
    }

    @Override
    public void accept(Piece piece) throws IOException {
        byte[] key = piece.key();
        if (piece.database() != origin.database) {
            flush();
            server.call("SELECT", piece.database());
        }
        origin = new Origin(piece.database(), key);
        if (piece.type() == ValueType.STRING) {
            send(
                    "SET",
                    key,
                    piece.value(),
                    piece.expiresAtMillis() == 0 ? List.of() : List.of("PXAT", piece.expiresAtMillis()));
            return;
        }
        if (!piece.continued()) {
            send("DEL", key);
        }
        if (piece.type() == ValueType.STREAM) {
            writeStream(piece);
        } else {
            writeItems(piece);
        }
        if (piece.expiresAtMillis() != 0) {
            send("PEXPIREAT", key, piece.expiresAtMillis());
        }
    }

    private void writeItems(Piece piece) throws IOException {
        String command = switch (piece.type()) {
            case HASH -> "HSET";
            case LIST -> "RPUSH";
            case SET -> "SADD";
            default -> "ZADD";
        };
        List<byte[]> cells = new ArrayList<>();
        long bytes = 0;
        for (int i = 1; i <= piece.rows().size(); i++) {
            List<byte[]> row = piece.rows().get(i - 1);
            cells.addAll(piece.type() == ValueType.SORTED_SET ? List.of(row.get(1), row.get(0)) : row);
            bytes += row.stream().mapToLong(cell -> cell.length).sum();
            if (i == piece.rows().size() || i % ROWS_PER_COMMAND == 0 || bytes >= BYTES_PER_COMMAND) {
                send(command, piece.key(), cells);
                cells.clear();
                bytes = 0;
            }
        }
    }

    private void writeStream(Piece piece) throws IOException {
        byte[] key = piece.key();
        if (!piece.continued()
                && (piece.section() != Section.ITEMS || piece.rows().isEmpty())) {
            send("XGROUP", "CREATE", key, SCRATCH_GROUP, 0, "MKSTREAM"); // No command just makes an empty stream.
            send("XGROUP", "DESTROY", key, SCRATCH_GROUP);
        }
        for (List<byte[]> row : piece.rows()) {
            switch (piece.section()) {
                case ITEMS -> send("XADD", key, row);
                case IDS -> send("XSETID", key, row.get(0), "ENTRIESADDED", row.get(1), "MAXDELETEDID", row.get(2));
                case GROUPS -> send("XGROUP", "CREATE", key, row.get(0), row.get(1), "ENTRIESREAD", row.get(2));
                case CONSUMERS -> send("XGROUP", "CREATECONSUMER", key, row);
                case PENDING ->
                    send(
                            "XCLAIM",
                            key,
                            row.get(0),
                            row.get(1),
                            0,
                            row.get(2),
                            "TIME",
                            row.get(3),
                            "RETRYCOUNT",
                            row.get(4),
                            "FORCE",
                            "JUSTID");
            }
        }
    }

    private void send(Object... command) throws IOException {
        if (unanswered.size() == MAX_UNANSWERED) {
            flush();
        }
        server.send(command);
        unanswered.add(origin);
    }

    /** Waits until all that was accepted is stored. */
    public void flush() throws IOException {
        for (Origin each; (each = unanswered.poll()) != null; ) {
            Object reply = server.commands().receive();
            if (reply instanceof ErrorReply error
                    && error.line()
                            .matches(
                                    "(?s)(LIMIT|WRONGTYPE|NOGROUP|BUSYGROUP|ERR) (?!.*(feature level|unknown command)).*")) {
                if (refused == null || refused.database != each.database || !Arrays.equals(refused.key, each.key)) {
                    skips.skipped(each.database, each.key, "all or part of it was refused: " + error.line());
                }
                refused = each;
            } else {
                RedisCalls.checked(reply);
            }
        }
    }
}
