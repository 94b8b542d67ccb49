package dev.tapekv.internal.cluster.execute;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.NotInstalledException;
import dev.tapekv.internal.cluster.entry.TransactionCodec;
import dev.tapekv.internal.command.ClientChannel;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.Session;
import dev.tapekv.internal.command.TransactionCommands;
import dev.tapekv.internal.memory.ChunkPool;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.store.access.ReadAccess;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs commands away from their connections, so that they come out the same on every member. Only for the actor. */
public final class CommandRunner implements ClientChannel {
    private static final Command PACKED_EXEC = new Command(
            "exec",
            -2,
            Command.Access.WRITE,
            Command.Keys.NONE,
            packed -> TransactionCodec.unpack(packed.request()).run(packed),
            Set.of());

    private final ServerContext server;
    private final ChunkPool chunks = new ChunkPool();
    private final CommandContext call;
    private ReplyLimit replyLimit = new ReplyLimit();
    private Session session;
    private boolean hasClient;
    private @Nullable ReplicatedWriteAccess writer;

    public CommandRunner(ServerContext server) {
        this.server = server;
        call = new CommandContext(server, this::onFailure);
        session = newSession();
    }

    /** Leaves its reply for {@link #takeReply} or {@link #dropReply}. */
    void run(ReadAccess access, Request request, boolean resp3, boolean forClient) {
        Command command = server.commands().resolve(request);
        if (command == null) {
            throw new NotInstalledException("it lacks the command '" + request.excerpt(0) + "'; upgrade TapeKV");
        }
        if (!command.usesStore()) {
            throw new NotInstalledException(
                    "it lacks the atomic procedure '" + request.excerpt(1) + "'; see --plugins");
        }
        hasClient = forClient;
        writer = access instanceof ReplicatedWriteAccess replicated ? replicated : null;
        // Not the memory budget, which differs from member to member: a write whose reply has no room is taken back.
        replyLimit.maxBytes = writer == null ? OperationExecutor.OWN_HEAP_BYTES : writer.heapBytes();
        session.reply().useResp3(resp3);
        call.setSession(session);
        call.setAccess(access);
        long startNanos = System.nanoTime();
        call.run(TransactionCommands.isExec(command) ? PACKED_EXEC : command, request);
        call.setAccess(null);
        if (forClient) {
            server.activity().took(session, request, System.nanoTime() - startNanos);
        }
    }

    /** Null if the memory budget has no room for it. */
    @Nullable
    HeldReply takeReply() {
        Output output = output();
        HeldReply reply = HeldReply.of(output, replyLimit.usedBytes, server.budget());
        if (output.unsentBytes() > 0) {
            replyLimit = new ReplyLimit();
            session = newSession();
        }
        return reply;
    }

    Output output() {
        return session.reply().output();
    }

    public void dropReply() {
        output().discard();
    }

    private void onFailure(Throwable failure) {
        if (writer != null) {
            writer.noteThrownByCommand(failure);
        }
    }

    private String onErrorReply(String line) {
        if (hasClient) {
            server.activity().errorReply(session, line);
        }
        return line;
    }

    private Session newSession() {
        RespReply reply = new RespReply(new Output(chunks, replyLimit), this::onErrorReply);
        return new Session(0, this, MemoryQuota.UNLIMITED, reply, true);
    }

    @Override
    public void resumeWith(Runnable task) {
        throw new IllegalStateException("a command that uses the store cannot be parked in a cluster");
    }

    @Override
    public boolean isCongested() {
        return false;
    }

    @Override
    public String remoteAddress() {
        return "";
    }

    @Override
    public String localAddress() {
        return "";
    }

    private static final class ReplyLimit implements MemoryQuota {
        private long maxBytes;
        private long usedBytes;

        @Override
        public void reserve(long bytes) {
            if (usedBytes + bytes > maxBytes) {
                throw new LimitExceededException("a reply is limited to " + maxBytes + " bytes, a third of the heap");
            }
            usedBytes += bytes;
        }

        @Override
        public void release(long bytes) {
            usedBytes -= bytes;
        }
    }
}
