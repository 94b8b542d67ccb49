package dev.tapekv.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.session.ClientChannel;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.memory.ChunkPool;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.procedure.OffLockProcedures.Visits;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.remote.Commands;
import dev.tapekv.internal.remote.ErrorReply;
import dev.tapekv.internal.remote.RespReader;
import dev.tapekv.internal.server.StandardCommands;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Spaces;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Runs the commands that a {@link KeyReader} sends on a store in this process, with the server's handlers but no server. */
public final class LocalCommands implements Commands {
    private final Visits store;
    private final CommandTable table = StandardCommands.table();
    private final Output output = new Output(new ChunkPool(), MemoryQuota.UNLIMITED);
    private final Session session =
            new Session(0, ClientChannel.NONE, MemoryQuota.UNLIMITED, new RespReply(output, line -> line), true);
    private final CommandContext call = CommandContext.withoutServer(session, session.reply());
    private final Queue<Request> unanswered = new ArrayDeque<>();
    private final RespReader replies = new RespReader(new OutputAsInput());

    public LocalCommands(Visits store) {
        this.store = store;
    }

    @Override
    public void send(List<byte[]> command) {
        unanswered.add(Request.of(command));
    }

    @Override
    public @Nullable Object receive() throws IOException {
        Request request = unanswered.remove();
        if (request.is(0, "info")) {
            return store.query(LocalCommands::keyspace).getBytes(UTF_8);
        }
        if (request.is(0, "select")) {
            session.setDatabase((int) request.integer(1));
            return "OK";
        }
        Command command = table.resolve(request);
        if (command == null || command.access() != Command.Access.READ) {
            throw new IllegalArgumentException(request.excerpt(0) + " needs a server");
        }
        long start = session.reply().position();
        try {
            store.query(access -> {
                session.reply().truncate(start); // The store runs a query again if it had to wait.
                call.read(access, command, request);
                return command;
            });
        } catch (TapeKvException | CommandException e) {
            session.reply().truncate(start);
            return new ErrorReply(ErrorReplies.lineFor(e));
        }
        return replies.read();
    }

    private static String keyspace(ReadAccess access) {
        StringBuilder lines = new StringBuilder();
        for (int database = 0; database < Spaces.DATABASES; database++) {
            if (access.size(database) > 0) {
                lines.append("db" + database + ":keys=" + access.size(database) + "\n");
            }
        }
        return lines.toString();
    }

    private final class OutputAsInput extends InputStream {
        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] target, int offset, int length) {
            ByteBuffer taken = ByteBuffer.wrap(target, offset, length).slice();
            while (length > 0 && taken.position() == 0) {
                if (output.unsentBytes() == 0) {
                    return -1;
                }
                output.copyTo(taken, output.writtenOffset());
            }
            output.markSent(taken.position());
            return taken.position();
        }
    }
}
