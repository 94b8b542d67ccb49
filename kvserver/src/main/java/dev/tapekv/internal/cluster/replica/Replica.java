package dev.tapekv.internal.cluster.replica;

import static java.util.Objects.requireNonNull;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.BatchId;
import dev.tapekv.internal.cluster.entry.EntryHeader;
import dev.tapekv.internal.cluster.entry.FragmentAssembler;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.entry.RoundHeader;
import dev.tapekv.internal.cluster.entry.RoundHeader.TimeChange;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.format1.ChecksumHistory;
import dev.tapekv.internal.cluster.format1.CommandHeader;
import dev.tapekv.internal.cluster.propose.Proposer;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * This member's store, as a function of the log. Its monitor is held while the actor applies an entry, so the actor must
 * never take it.
 */
public final class Replica {

    /** An entry that is ready to be applied, as often as it takes. */
    public record Step(
            RaftPosition position,
            RaftPosition resumeAfter,
            @Nullable EntryHeader header,
            @Nullable BatchFragment fragment,
            @Nullable Slice batch,
            int receivedBytes) {}

    private final StoreActor actor;
    private final Store store;
    private final Proposer proposer;
    private final FragmentAssembler assembler = new FragmentAssembler();
    private final ChecksumHistory checksums = new ChecksumHistory();
    private volatile @Nullable Applier applier;
    private BiConsumer<BatchId, RaftPosition> onRound = (round, position) -> {};
    private RaftPosition previous = RaftPosition.START;
    private volatile @Nullable ReplicaState state;
    private volatile @Nullable RaftPosition lastBeforeStart;
    private volatile @Nullable DamagedDataException damage;

    public Replica(StoreActor actor, Proposer proposer) {
        this.actor = actor;
        this.store = actor.store();
        this.proposer = proposer;
    }

    /**
     * Once the server has its commands, and before the first entry.
     *
     * @param roundListener runs on the actor, after a round has been applied
     */
    public synchronized void attach(Applier commands, BiConsumer<BatchId, RaftPosition> roundListener) {
        applier = commands;
        onRound = roundListener;
    }

    /** Says where the log ended when this member started. The messages up to there may have been delivered already. */
    public void noteLogEnd(RaftPosition last) {
        lastBeforeStart = last;
    }

    /** A write has met a damaged record, so the store is to be replaced before the next entry. Any thread may call. */
    public void noteDamage(DamagedDataException cause) {
        damage = cause;
    }

    public boolean isDamaged() {
        return damage != null;
    }

    /** As {@link Applier#read}. Only for the actor. */
    public int read(List<PendingRequest> reads, long timeMillis) {
        return requireNonNull(applier).read(reads, timeMillis);
    }

    /** Any thread may call. */
    public boolean replicatesEffects() {
        ReplicaState now = state;
        return now != null && now.replicatesEffects();
    }

    /** Null until the store holds the cluster's data. Any thread may call. */
    public @Nullable ReplicaState state() {
        return state;
    }

    /** The oldest while it is not known. Any thread may call. */
    public FeatureLevel level() {
        ReplicaState now = state;
        return now == null ? FeatureLevel.INITIAL : now.level();
    }

    /** Whether the store has no more need of the log up to this index. Any thread may call. */
    public boolean covers(long index) {
        ReplicaState now = state;
        return now != null && now.resumeAfter().index() >= index;
    }

    public synchronized void load() {
        try (WriteAccess access = store.write()) {
            ReplicaState loaded = ReplicaState.decode(access.replicaState());
            if (loaded != null) {
                // Once the time has been set back, the store's own records no longer tell it.
                access.beginReplicated(loaded.timeMillis(), loaded.lastVersion());
                access.commit();
            }
            state = loaded;
        }
        previous = state == null ? RaftPosition.START : state.resumeAfter();
        assembler.clear();
        checksums.clear();
        damage = null;
    }

    /** Makes the store's contents the cluster's first; without a level, marks them as not being the cluster's. */
    public synchronized void begin(@Nullable FeatureLevel level) {
        try (WriteAccess access = store.write()) {
            long nowMillis = Math.max(access.now(), System.currentTimeMillis());
            access.putReplicaState(
                    level == null
                            ? new Slice()
                            : Slice.of(ReplicaState.first(level, nowMillis, access.lastVersion())
                                    .encode()));
        }
        store.force();
        load();
    }

    public synchronized void replaceFiles(Runnable swap) throws IOException {
        // The copy may hold the batch in flight, which would then look passed over, and be sent anew.
        actor.executeAndWait(() -> proposer.failAll("this member is taking over another's copy of the data"));
        store.replaceFiles(swap);
        load();
    }

    /**
     * Reads an entry. Null if the store has it already.
     *
     * @param entry empty for one of Ratis's own
     */
    public synchronized @Nullable Step prepare(RaftPosition position, byte[] entry) {
        if (state == null) {
            throw new DamagedDataException("the store does not hold the cluster's data");
        }
        if (covers(position.index())) {
            return null;
        }
        ByteReader in = new ByteReader(entry);
        EntryHeader header = in.hasMore() ? readHeader(in) : null;
        BatchFragment fragment = in.hasMore() ? BatchFragment.readFrom(in) : null;
        Slice batch =
                header == null || fragment == null ? null : assembler.add(fragment, header.timeMillis(), previous);
        previous = position;
        int receivedBytes = fragment == null ? 0 : assembler.receivedBytes(fragment);
        return new Step(position, assembler.resumeAfter(position), header, fragment, batch, receivedBytes);
    }

    private static EntryHeader readHeader(ByteReader in) {
        FeatureLevel level = FeatureLevel.numbered(in.number());
        return level == FeatureLevel.INITIAL ? CommandHeader.readFrom(in) : RoundHeader.readFrom(level, in);
    }

    /**
     * Applies a step whole, or not at all.
     *
     * @throws DamagedDataException if only another member's copy of the data can help
     * @throws RuntimeException if the step may succeed later; the store is as it was
     */
    public synchronized void apply(Step step) {
        ReplicaState before = requireNonNull(state);
        if (step.position.index() <= before.appliedIndex()) {
            return;
        }
        checkStore(before, step);
        ReplicaState timed = step.header instanceof RoundHeader header ? followLeadersClock(before, header) : before;
        store.freeRoomFor(step.batch == null ? 0 : step.batch.length());
        actor.executeAndWait(() -> applyOnActor(timed.at(step.position.index(), step.resumeAfter), step));
        checksums.add(requireNonNull(state));
    }

    private void checkStore(ReplicaState before, Step step) {
        DamagedDataException met = damage;
        if (met != null) {
            throw met;
        }
        if (step.header instanceof CommandHeader header) {
            checksums.check(header);
        } else if (step.header instanceof RoundHeader header && step.fragment != null) {
            ChecksumHistory.check(before, header.checksum()); // For the last writes before the changeover.
        }
    }

    /** Off the actor, since it waits for the disk. Doing it twice for one entry is harmless. */
    private ReplicaState followLeadersClock(ReplicaState before, RoundHeader header) {
        if (header.timeChange() == TimeChange.NONE || !Store.isFarAhead(before.timeMillis(), header.timeMillis())) {
            return before;
        }
        if (header.timeChange() == TimeChange.PREPARE) {
            store.prepareToSetTimeBack();
            return before;
        }
        store.setTimeBack(header.timeMillis());
        return before.atTime(header.timeMillis(), before.lastVersion());
    }

    /** Applies a step as if its batch or round were empty. Every member must do the same. */
    public synchronized void applyAsEmpty(Step step) {
        apply(new Step(step.position, step.resumeAfter, step.header, step.fragment, new Slice(), step.receivedBytes));
    }

    private void applyOnActor(ReplicaState next, Step step) {
        Applier.Applied applied;
        try {
            applied = write(next, step);
        } catch (RuntimeException | Error e) {
            String why = e instanceof TapeKvException ? e.getMessage() : e.toString();
            proposer.failAll("this member cannot apply the cluster's log: " + why);
            throw e;
        }
        state = applied.state();
        applied.news().run();
        proposer.readIfCaughtUp();
    }

    private Applier.Applied write(ReplicaState next, Step step) {
        Applier applier = requireNonNull(this.applier);
        BatchFragment fragment = step.fragment;
        if (fragment == null) {
            return applier.record(step.header == null ? next : next.rebased(step.header.level()), () -> {});
        }
        BatchId id = fragment.id();
        Slice whole = step.batch;
        if (step.header instanceof RoundHeader header) {
            if (whole == null || whole.length() == 0 || header.baseIndex() != next.baseIndex()) {
                return applier.record(next, proposer::onProgress);
            }
            Applier.Applied applied = applier.apply(next, header, whole, isNew(step.position));
            return new Applier.Applied(applied.state(), () -> {
                applied.news().run();
                onRound.accept(id, step.position);
            });
        }
        if (next.replicatesEffects()) {
            return applier.record(next, () -> proposer.onIgnored(id));
        }
        if (whole == null) {
            return applier.record(next, () -> proposer.onPartlyApplied(id, step.receivedBytes));
        }
        return next.hasUsed(id)
                ? applier.record(next, () -> proposer.onPassedOver(id))
                : applier.execute(next, (CommandHeader) requireNonNull(step.header), id, whole);
    }

    private boolean isNew(RaftPosition position) {
        RaftPosition last = lastBeforeStart;
        return last != null && (position.isAfter(last) || position.term() > last.term());
    }
}
