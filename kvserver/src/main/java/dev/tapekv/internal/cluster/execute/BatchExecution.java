package dev.tapekv.internal.cluster.execute;

import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.ReadAccess;
import org.jspecify.annotations.Nullable;

/**
 * One batch on its way through the store. On the member that proposed it, the {@link PendingRequest}s take their changes in turn,
 * so that each read runs between the writes that it came between.
 */
public record BatchExecution(
        BatchCodec changes, ReadAccess reader, ReplicatedWriteAccess writer, CommandRunner commands) {
    @Nullable
    HeldReply read(Request request, boolean resp3) {
        commands.run(reader, request, resp3, true);
        return commands.takeReply();
    }

    @Nullable
    HeldReply nextCommand() {
        changes.next();
        commands.run(writer, changes.command(), changes.isResp3(), true);
        return commands.takeReply();
    }

    /** Throws {@link LimitExceededException} or {@link DiskFullException} as a single server would. */
    BatchOutcome nextOperations() {
        changes.next();
        return OperationExecutor.apply(writer, changes.operations());
    }

    /** Runs the next change, a command, for a caller that is no connection. The reply, in RESP2, must be taken at once. */
    Output nextCommandsOutput() {
        changes.next();
        commands.run(writer, changes.command(), false, false);
        return commands.output();
    }

    /** Runs the changes that nobody here waits for. */
    public void finish() {
        while (changes.next()) {
            if (changes.isCommand()) {
                commands.run(writer, changes.command(), changes.isResp3(), false);
                commands.dropReply();
            } else {
                applyUnanswered();
            }
            writer.throwIfFaulted();
        }
    }

    private void applyUnanswered() {
        try {
            OperationExecutor.apply(writer, changes.operations());
        } catch (LimitExceededException | DiskFullException refused) {
            // Its own member tells the client. The access knows if the disk is full only here.
        }
    }
}
