package dev.tapekv.internal.cluster.format1;

import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.execute.BatchExecution;
import dev.tapekv.internal.cluster.execute.CommandRunner;
import dev.tapekv.internal.cluster.execute.HeldReply;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Executes the writes of one batch, so that they come out the same on every member. Only for the actor. */
public final class CommandExecution implements BatchExecution {
    private final BatchCodec changes;
    private final WriteAccess access;
    private final ReplicatedWriteAccess writer;
    private final CommandRunner commands;

    private CommandExecution(Slice batch, WriteAccess access, ReplicatedWriteAccess writer, CommandRunner commands) {
        this.changes = new BatchCodec(batch);
        this.access = access;
        this.writer = writer;
        this.commands = commands;
    }

    /**
     * Leaves a group open, and returns the state to commit it with.
     *
     * @param requests those of this member that wait for the batch
     */
    public static ReplicaState run(
            WriteAccess access,
            CommandRunner commands,
            ReplicaState before,
            CommandHeader header,
            Slice batch,
            List<PendingRequest> requests) {
        access.beginReplicated(Math.max(before.timeMillis(), header.timeMillis()), before.lastVersion());
        ReplicatedWriteAccess writer = new ReplicatedWriteAccess(access, header, before);
        CommandExecution execution = new CommandExecution(batch, access, writer, commands);
        for (PendingRequest request : requests) {
            request.run(execution);
            writer.throwIfFaulted();
        }
        while (execution.nextWrite()) {
            execution.runUnanswered();
            writer.throwIfFaulted();
        }
        return before.atTime(access.now(), access.lastVersion()).withTotals(writer.checksum(), writer.putBytes());
    }

    private void runUnanswered() {
        if (changes.isCommand()) {
            runCommand();
            commands.dropReply();
            return;
        }
        try {
            outcome();
        } catch (LimitExceededException | DiskFullException refused) {
            // Its own member tells the client. The access knows if the disk is full only here.
        }
    }

    /** The reply's limit is not the memory budget, which differs from member to member: it can take a write back. */
    private void runCommand() {
        commands.write(writer, changes, writer.heapBytes(), writer::noteThrownByCommand);
    }

    @Override
    public ReadAccess reader() {
        return access;
    }

    @Override
    public CommandRunner commands() {
        return commands;
    }

    @Override
    public boolean nextWrite() {
        return changes.next();
    }

    @Override
    public @Nullable HeldReply reply() {
        runCommand();
        return commands.takeReply();
    }

    @Override
    public Slice replyBytes() {
        runCommand();
        return commands.takeReplyBytes(Integer.MAX_VALUE);
    }

    @Override
    public int database() {
        return 0;
    }

    @Override
    public BatchOutcome outcome() {
        return OperationExecutor.apply(writer, changes.operations());
    }
}
