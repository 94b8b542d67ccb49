package dev.tapekv.internal.cluster.lead;

import dev.tapekv.DamagedDataException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.cluster.entry.BatchId;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.entry.Round;
import dev.tapekv.internal.cluster.execute.Broadcasts;
import dev.tapekv.internal.cluster.execute.CommandRunner;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.store.access.EffectRecorder;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Executes writes on trial, and makes a {@link Round} of what came of them. The store holds only what is committed, so a
 * leader that is deposed has nothing to take back, and nobody can have seen it. Only for the actor.
 */
public final class RoundBuilder implements AutoCloseable {
    /** For the records of one write, and again for its reply. */
    private static final long MAX_STEP_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 4, 768 << 20);

    private static final long MAX_ROUND_BYTES = 5 << 18;
    private static final long MIN_ROUND_BYTES = 4 << 10;
    private static final Slice NOTHING = new Slice();

    private final WriteAccess access;
    private final CommandRunner commands;
    private final Broadcasts broadcasts;
    private final ReplicaState base;
    private final boolean stopsAtDamage;
    private final long fullBytes;
    private final EffectRecorder recorder;
    private final Round.Writer round = new Round.Writer();
    private @Nullable DamagedDataException damage;

    /** @param stopsAtDamage whether a write that meets a damaged record is left to another member, rather than fail */
    public RoundBuilder(
            WriteAccess access,
            CommandRunner commands,
            Broadcasts broadcasts,
            ReplicaState base,
            long timeMillis,
            DiskRoom room,
            boolean stopsAtDamage) {
        this.access = access;
        this.commands = commands;
        this.broadcasts = broadcasts;
        this.base = base;
        this.stopsAtDamage = stopsAtDamage;
        // Nothing is cleaned within a round, so a small store gets small ones.
        fullBytes = Math.max(MIN_ROUND_BYTES, Math.min(MAX_ROUND_BYTES, room.marginBytes() / 4));
        recorder = new EffectRecorder(
                access, Math.max(base.timeMillis(), timeMillis), base.lastVersion(), room.putBytes(), MAX_STEP_BYTES);
    }

    boolean isFull() {
        return round.bytes() >= fullBytes || damage != null;
    }

    @Nullable
    DamagedDataException damage() {
        return damage;
    }

    long putBytes() {
        return recorder.putBytes();
    }

    /** Before any batch. Returns whether it wrote anything. If it throws, it has not. */
    boolean addOwn(Consumer<WriteAccess> change) {
        Round.Step step = inGroup(messages -> {
            change.accept(access);
            return new Round.Step(recorder.take(), 0, NOTHING, messages);
        });
        if (step.effects().length() > 0) {
            round.step(step);
        }
        return step.effects().length() > 0;
    }

    /** Executes its writes until the round is full. Its member sends the rest again, as a new batch. */
    public void addBatch(BatchId id, Slice batch) {
        round.batch(id);
        BatchCodec writes = new BatchCodec(batch);
        while (!base.hasUsed(id) && !isFull() && writes.next()) {
            Round.Step step = writes.isCommand() ? runCommand(writes) : runOperations(writes.operations());
            if (damage == null) {
                round.step(step);
            }
        }
    }

    private Round.Step runCommand(BatchCodec writes) {
        try {
            return inGroup(messages -> {
                commands.write(access, writes, MAX_STEP_BYTES, this::noteFailure);
                Slice reply = commands.takeReplyBytes(MAX_STEP_BYTES);
                return finishStep(commands.database(), reply, messages);
            });
        } catch (RuntimeException | Error e) {
            commands.dropReply();
            return new Round.Step(NOTHING, writes.database(), commands.errorReply(errorLineFor(e)), List.of());
        }
    }

    private Round.Step runOperations(List<Operation> operations) {
        try {
            return inGroup(
                    messages -> finishStep(0, Round.resultOf(OperationExecutor.apply(access, operations)), messages));
        } catch (RuntimeException | Error e) {
            return new Round.Step(NOTHING, 0, Round.resultOf(errorLineFor(e)), List.of());
        }
    }

    private Round.Step finishStep(int database, Slice result, List<byte[]> messages) {
        if (messages.stream().mapToLong(message -> message.length).sum() > MAX_STEP_BYTES / 2) {
            throw new LimitExceededException("in a cluster, what one command or transaction publishes is limited to "
                    + MAX_STEP_BYTES / 2 + " bytes, an eighth of the leader's heap");
        }
        return new Round.Step(recorder.take(), database, result, messages);
    }

    /** So that a write whose records or reply do not fit can be taken back alone. */
    private Round.Step inGroup(Function<List<byte[]>, Round.Step> write) {
        List<byte[]> messages = new ArrayList<>(0);
        broadcasts.gatherIn(messages);
        access.begin();
        try {
            Round.Step step = write.apply(messages);
            access.commit();
            return step;
        } catch (RuntimeException | Error e) {
            access.rollback();
            throw e;
        } finally {
            broadcasts.gatherIn(null);
        }
    }

    private String errorLineFor(Throwable failure) {
        noteFailure(failure);
        return ErrorReplies.lineFor(failure);
    }

    private void noteFailure(Throwable failure) {
        if (stopsAtDamage && failure instanceof DamagedDataException damaged) {
            damage = damaged;
        }
    }

    public byte[] finish() {
        return round.finish(access.lastVersion());
    }

    @Override
    public void close() {
        recorder.close();
    }
}
