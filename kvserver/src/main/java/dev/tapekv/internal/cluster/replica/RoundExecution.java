package dev.tapekv.internal.cluster.replica;

import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.cluster.entry.Round;
import dev.tapekv.internal.cluster.execute.BatchExecution;
import dev.tapekv.internal.cluster.execute.CommandRunner;
import dev.tapekv.internal.cluster.execute.HeldReply;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.store.access.Effects;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the records of a round, and gives the leader's results to the requests that wait for them here. */
final class RoundExecution implements BatchExecution {
    private final Round round;
    private final WriteAccess access;
    private final CommandRunner commands;
    private final List<byte[]> messages = new ArrayList<>();
    private Round.@Nullable Step step;

    RoundExecution(Round round, WriteAccess access, CommandRunner commands) {
        this.round = round;
        this.access = access;
        this.commands = commands;
    }

    /** Applies the steps of one batch, and returns how many of the requests are done. */
    int run(List<PendingRequest> requests) {
        int done = 0;
        while (done < requests.size() && requests.get(done).run(this)) {
            done++;
        }
        while (nextWrite()) {
            // Nobody here waits for these.
        }
        return done;
    }

    List<byte[]> messages() {
        return messages;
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
        if (!round.hasStep()) {
            return false;
        }
        step = round.step();
        Effects.apply(access, step.effects());
        messages.addAll(step.messages());
        return true;
    }

    @Override
    public @Nullable HeldReply reply() {
        return commands.hold(replyBytes());
    }

    @Override
    public Slice replyBytes() {
        return requireNonNull(step).result();
    }

    @Override
    public int database() {
        return requireNonNull(step).database();
    }

    @Override
    public BatchOutcome outcome() {
        return Round.outcomeIn(replyBytes());
    }
}
