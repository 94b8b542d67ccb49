package dev.tapekv.internal.script;

import static java.util.Objects.requireNonNull;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.memory.ChunkPool;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.protocol.RespReply;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs the commands of a script. Their replies are written as RESP, like any others, so that a command need know nothing of
 * Lua. All of the heap that they take counts against the server's budget.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is allocated here, whole.
final class NestedCommands implements MemoryQuota {
    private static final int KEPT_BUFFER_BYTES = 16 << 10;

    /** A transaction may have these, but a script may not. */
    private static final Set<String> REFUSED =
            Set.of("eval", "eval_ro", "evalsha", "evalsha_ro", "script", "fcall", "exec", "unwatch", "config");

    private final ScriptLimits limits;
    private final MemoryBudget budget;
    private final RespReply reply = new RespReply(new Output(new ChunkPool(), this), UnaryOperator.identity());
    private final ByteBuffer keptBuffer = ByteBuffer.allocate(KEPT_BUFFER_BYTES);
    private final Request request = new Request();

    /** Holds a command's arguments, and then its reply. */
    private ByteBuffer buffer = keptBuffer;

    /** Where each argument ends. */
    private int[] ends = new int[16];

    private int argumentCount;
    private boolean readOnly;
    private @Nullable CommandContext call;

    NestedCommands(ScriptLimits limits, MemoryBudget budget) {
        this.limits = limits;
        this.budget = budget;
    }

    void start(CommandContext outer, boolean refuseWrites) {
        call = outer;
        readOnly = refuseWrites;
        reply.useResp3(false);
    }

    void finish() {
        call = null;
        reply.output().discard();
        startCommand();
    }

    /** The protocol of the commands' replies, which a script chooses with {@code redis.setresp}. */
    boolean isResp3() {
        return reply.isResp3();
    }

    void useResp3(boolean use) {
        reply.useResp3(use);
    }

    void startCommand() {
        dropLargeBuffer();
        buffer.clear();
        argumentCount = 0;
    }

    void addArgument(ByteBuffer bytes) {
        makeRoom(bytes.remaining());
        buffer.put(bytes);
        if (argumentCount == ends.length) {
            ends = Arrays.copyOf(ends, 2 * argumentCount);
        }
        ends[argumentCount++] = buffer.position();
    }

    /** Returns the reply, which is good until the next command. What is thrown must stop the script. */
    ByteBuffer runCommand() {
        request.start(buffer.array());
        for (int i = 0, start = 0; i < argumentCount; start = ends[i++]) {
            request.add(start, ends[i] - start);
        }
        CommandContext outer = requireNonNull(call);
        Command command = outer.server().commands().resolve(request);
        String refusal = command == null ? "ERR Unknown command called from script" : refusal(command);
        if (refusal != null) {
            reply.error(refusal);
        } else {
            outer.runNested(requireNonNull(command), request, reply);
        }
        return takeReply();
    }

    /** Returns an error as if it were a command's reply. */
    ByteBuffer refuse(String errorLine) {
        reply.error(errorLine);
        return takeReply();
    }

    @Override
    public void reserve(long bytes) {
        if (!budget.tryReserve(bytes)) {
            throw budget.exceeded();
        }
    }

    @Override
    public void release(long bytes) {
        budget.release(bytes);
    }

    private @Nullable String refusal(Command command) {
        if (!command.accepts(request.count())) {
            return "ERR Wrong number of args calling command from script";
        }
        if (!command.isQueueable() || REFUSED.contains(command.name())) {
            return "ERR This command is not allowed from script";
        }
        if (readOnly && command.access() == Command.Access.WRITE) {
            return "ERR Write commands are not allowed from read-only scripts.";
        }
        try {
            Command.Keys keys = command.keys();
            for (int i = keys.first(), end = keys.end(request); i < end; i += keys.step()) {
                Limits.checkKey(request.length(i));
            }
            return null;
        } catch (LimitExceededException e) {
            return ErrorReplies.lineFor(e);
        }
    }

    private ByteBuffer takeReply() {
        Output output = reply.output();
        startCommand();
        makeRoom(output.unsentBytes());
        while (output.unsentBytes() > 0) {
            int before = buffer.position();
            output.copyTo(buffer, output.writtenOffset());
            output.markSent(buffer.position() - before);
        }
        return buffer.flip();
    }

    private void makeRoom(long bytes) {
        if (bytes <= buffer.remaining()) {
            return;
        }
        long neededBytes = buffer.position() + bytes;
        long maxBytes = Math.min(limits.memoryBytes(), 1 << 30);
        if (neededBytes > maxBytes) {
            throw limits.memoryExceeded();
        }
        int capacity = (int) Math.min(neededBytes + buffer.position() / 2 + KEPT_BUFFER_BYTES, maxBytes);
        reserve(capacity);
        try {
            ByteBuffer larger = ByteBuffer.allocate(capacity).put(buffer.flip());
            dropLargeBuffer();
            buffer = larger;
        } catch (OutOfMemoryError e) {
            release(capacity);
            throw e;
        }
    }

    private void dropLargeBuffer() {
        if (buffer.capacity() > KEPT_BUFFER_BYTES) {
            release(buffer.capacity());
            request.forget(buffer.array());
            buffer = keptBuffer;
        }
    }
}
