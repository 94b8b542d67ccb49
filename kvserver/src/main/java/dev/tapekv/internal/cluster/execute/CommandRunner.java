package dev.tapekv.internal.cluster.execute;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.NotInstalledException;
import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.cluster.entry.TransactionCodec;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.TransactionCommands;
import dev.tapekv.internal.command.session.ClientChannel;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.memory.ChunkPool;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs commands away from their connections. Only for the actor. */
public final class CommandRunner {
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
    private Consumer<Throwable> onFailure = failure -> {};

    public CommandRunner(ServerContext server) {
        this.server = server;
        call = new CommandContext(server, failure -> onFailure.accept(failure));
        session = newSession();
    }

    /**
     * Runs the command that {@code batch} has come to. Its reply must be taken or dropped before the next.
     *
     * @param failureListener sees what the command throws, before that becomes its reply
     * @throws NotInstalledException if this member lacks the command
     */
    public void write(WriteAccess access, BatchCodec batch, long maxReplyBytes, Consumer<Throwable> failureListener) {
        onFailure = failureListener;
        try {
            run(access, batch.command(), batch.database(), batch.isResp3(), maxReplyBytes);
        } finally {
            onFailure = failure -> {};
        }
    }

    /** Null if the memory budget has no room for its reply. */
    @Nullable
    HeldReply read(ReadAccess access, Request request, int database, boolean resp3) {
        run(access, request, database, resp3, OperationExecutor.OWN_HEAP_BYTES);
        return takeReply();
    }

    private void run(ReadAccess access, Request request, int database, boolean resp3, long maxReplyBytes) {
        Command command = server.commands().resolve(request);
        if (command == null) {
            throw new NotInstalledException("a member lacks the command '" + request.excerpt(0) + "'; upgrade TapeKV");
        }
        if (!command.usesStore()) {
            throw new NotInstalledException(
                    "a member lacks the atomic procedure '" + request.excerpt(1) + "'; see --plugins");
        }
        replyLimit.maxBytes = maxReplyBytes;
        session.reply().useResp3(resp3);
        session.setDatabase(database);
        call.setSession(session);
        call.setAccess(access);
        long startNanos = System.nanoTime();
        try {
            call.run(TransactionCommands.isExec(command) ? PACKED_EXEC : command, request);
        } finally {
            call.setAccess(null);
        }
        server.activity().took(session, request, System.nanoTime() - startNanos);
    }

    /** The one that the last command has left selected. */
    public int database() {
        return session.database();
    }

    /** Null if the memory budget has no room for it. */
    public @Nullable HeldReply takeReply() {
        Output output = output();
        HeldReply reply = HeldReply.of(output, replyLimit.usedBytes, server.budget());
        if (output.unsentBytes() > 0) {
            replyLimit = new ReplyLimit();
            session = newSession();
        }
        return reply;
    }

    /** Brings its large values onto the heap too. */
    public Slice takeReplyBytes(long maxBytes) {
        long bytes = output().unsentBytes();
        if (bytes > maxBytes) {
            throw replyTooLong(maxBytes);
        }
        return Slice.of(HeldReply.take(output(), (int) bytes));
    }

    public Slice errorReply(String line) {
        dropReply();
        replyLimit.maxBytes = Long.MAX_VALUE;
        session.reply().error(line);
        return takeReplyBytes(Integer.MAX_VALUE);
    }

    /** For a reply that the leader made. Null if the memory budget has no room for it. */
    public @Nullable HeldReply hold(Slice reply) {
        return HeldReply.of(reply, server.budget());
    }

    public void dropReply() {
        output().discard();
    }

    private Output output() {
        return session.reply().output();
    }

    private static LimitExceededException replyTooLong(long maxBytes) {
        return new LimitExceededException("in a cluster, a reply is limited to " + maxBytes + " bytes of the heap");
    }

    private Session newSession() {
        RespReply reply = new RespReply(new Output(chunks, replyLimit), line -> line);
        return new Session(0, ClientChannel.NONE, MemoryQuota.UNLIMITED, reply, true);
    }

    private static final class ReplyLimit implements MemoryQuota {
        private long maxBytes;
        private long usedBytes;

        @Override
        public void reserve(long bytes) {
            if (usedBytes + bytes > maxBytes) {
                throw replyTooLong(maxBytes);
            }
            usedBytes += bytes;
        }

        @Override
        public void release(long bytes) {
            usedBytes -= bytes;
        }
    }
}
