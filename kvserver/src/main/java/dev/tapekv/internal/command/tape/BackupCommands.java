package dev.tapekv.internal.command.tape;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.backup.Snapshot;
import dev.tapekv.internal.store.backup.Snapshot.Part;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * {@code TAPE.BACKUP} streams a snapshot of the store's files, as one array of pieces in order:
 *
 * <pre>
 * [file name, offset, CRC32C of the bytes, bytes]
 * </pre>
 *
 * A thread of its own reads them, so that the actor takes no page faults, and only as fast as the client takes them.
 */
public final class BackupCommands {
    private static final int PIECE_BYTES = 256 << 10;
    private static final int MAX_AT_ONCE = 4;
    /** The connection drops a stalled client long before. This covers an actor that has stopped. */
    private static final int MAX_WAIT_MINUTES = 5;

    private final Semaphore permits = new Semaphore(MAX_AT_ONCE);

    private BackupCommands() {}

    public static void addTo(CommandTable table) {
        table.add(
                "tape.backup", 1, Access.NONE, Keys.NONE, new BackupCommands()::start, Command.Trait.NEEDS_CONNECTION);
    }

    private void start(CommandContext call) {
        if (!permits.tryAcquire()) {
            throw new LimitExceededException("at most " + MAX_AT_ONCE + " backups can run at once");
        }
        Snapshot snapshot = null;
        try {
            DeferredReply parked = call.park();
            snapshot = call.server().store().snapshot();
            start(snapshot, parked, call.session());
        } catch (RuntimeException | Error e) {
            permits.release();
            if (snapshot != null) {
                snapshot.close();
            }
            throw e;
        }
    }

    private void start(Snapshot snapshot, DeferredReply parked, Session session) {
        new DaemonThreads("tapekv-backup")
                .newThread(() -> run(snapshot, parked, session))
                .start();
    }

    private void run(Snapshot snapshot, DeferredReply parked, Session session) {
        try {
            try (snapshot) {
                stream(snapshot, parked);
            } finally {
                permits.release();
            }
            parked.finish(reply -> {});
        } catch (RuntimeException | Error e) {
            parked.finish(reply -> {
                reply.error(ErrorReplies.lineFor(e));
                session.end(); // The array is short of its length, so nothing more can follow it.
            });
        }
    }

    private static void stream(Snapshot snapshot, DeferredReply parked) {
        List<Part> parts = snapshot.parts();
        long pieces = parts.stream()
                .mapToLong(part -> (part.bytes() + PIECE_BYTES - 1) / PIECE_BYTES)
                .sum();
        send(parked, reply -> reply.array(Math.toIntExact(pieces)));
        byte[] buffer = new byte[PIECE_BYTES];
        for (int index = 0; index < parts.size(); index++) {
            Part part = parts.get(index);
            for (long offset = 0; offset < part.bytes(); offset += PIECE_BYTES) {
                sendPiece(parked, part.name(), offset, buffer, snapshot.read(index, offset, buffer, 0, PIECE_BYTES));
            }
        }
    }

    private static void sendPiece(DeferredReply parked, String name, long offset, byte[] buffer, int count) {
        CRC32C crc = new CRC32C();
        crc.update(buffer, 0, count);
        send(parked, reply -> {
            reply.array(4);
            reply.bulk(name);
            reply.integer(offset);
            reply.integer(crc.getValue());
            reply.bulk(buffer, 0, count);
        });
    }

    /** Returns when the client is ready for more, and throws if it has gone. */
    private static void send(DeferredReply parked, Consumer<Reply> part) {
        parked.send(part).orTimeout(MAX_WAIT_MINUTES, MINUTES).join();
    }
}
