package dev.tapekv.internal.cluster.replica;

import static java.util.Objects.requireNonNull;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.EntryHeader;
import dev.tapekv.internal.cluster.entry.EntryHeader.TimeChange;
import dev.tapekv.internal.cluster.entry.FragmentAssembler;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.propose.Proposer;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * This member's store, as a function of the log. Its monitor is held while the actor applies an entry, so the actor must
 * never take it.
 */
public final class Replica {
    private static final int REMEMBERED_CHECKSUMS = 256;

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
    private final @Nullable ReplicaState[] recent = new ReplicaState[REMEMBERED_CHECKSUMS];
    private @Nullable Applier applier;
    private RaftPosition previous = RaftPosition.START;
    private volatile @Nullable ReplicaState state;

    public Replica(StoreActor actor, Proposer proposer) {
        this.actor = actor;
        this.store = actor.store();
        this.proposer = proposer;
    }

    /** Once the server has its commands, and before the first entry. */
    public synchronized void attach(Applier commands) {
        applier = commands;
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
        Arrays.fill(recent, null);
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
        EntryHeader header = in.hasMore() ? EntryHeader.readFrom(in) : null;
        BatchFragment fragment = in.hasMore() ? BatchFragment.readFrom(in) : null;
        Slice batch =
                header == null || fragment == null ? null : assembler.add(fragment, header.timeMillis(), previous);
        previous = position;
        int receivedBytes = fragment == null ? 0 : assembler.receivedBytes(fragment);
        return new Step(position, assembler.resumeAfter(position), header, fragment, batch, receivedBytes);
    }

    /**
     * Applies a step whole, or not at all.
     *
     * @throws DamagedDataException if only another member's copy of the data can help
     * @throws RuntimeException if the step may succeed later; the store is as it was
     */
    public synchronized void apply(Step step) {
        ReplicaState before = requireNonNull(state);
        if (step.position.index() > before.appliedIndex()) {
            if (step.header != null) {
                checkAgainstLeader(step.header);
            }
            ReplicaState timed = step.header == null ? before : followLeadersClock(before, step.header);
            actor.executeAndWait(() -> applyOnActor(timed, step));
            recent[slotOf(step.position.index())] = state;
        }
    }

    /** Off the actor, since it waits for the disk. Doing it twice for one entry is harmless. */
    private ReplicaState followLeadersClock(ReplicaState before, EntryHeader header) {
        if (header.timeChange() == TimeChange.NONE || !Store.isFarAhead(before.timeMillis(), header.timeMillis())) {
            return before;
        }
        if (header.timeChange() == TimeChange.PREPARE) {
            store.prepareToSetTimeBack();
            return before;
        }
        store.setTimeBack(header.timeMillis());
        return before.atTime(header.timeMillis());
    }

    /** Applies a step as if its batch were empty. Every member must do the same. */
    public synchronized void applyAsEmpty(Step step) {
        apply(new Step(step.position, step.resumeAfter, step.header, step.fragment, new Slice(), step.receivedBytes));
    }

    private void applyOnActor(ReplicaState before, Step step) {
        FeatureLevel level = step.header == null ? before.level() : step.header.level();
        ReplicaState next = before.at(step.position.index(), step.resumeAfter, level);
        Applier applier = requireNonNull(this.applier);
        BatchFragment fragment = step.fragment;
        if (fragment == null) {
            state = applier.record(next);
        } else if (step.batch == null) {
            state = applier.record(next);
            proposer.onPartlyApplied(fragment, step.receivedBytes);
        } else if (fragment.sequence() <= before.sequenceOf(fragment.member())) {
            state = applier.record(next);
            proposer.onPassedOver(fragment);
        } else {
            state = execute(next, requireNonNull(step.header), fragment, step.batch);
            proposer.onApplied(fragment);
        }
    }

    private ReplicaState execute(ReplicaState next, EntryHeader header, BatchFragment last, Slice batch) {
        try {
            return requireNonNull(applier).execute(next, header, last, batch);
        } catch (RuntimeException | Error e) {
            String why = e instanceof TapeKvException ? e.getMessage() : e.toString();
            proposer.failAll("this member cannot apply the cluster's log: " + why);
            throw e;
        }
    }

    private void checkAgainstLeader(EntryHeader header) {
        ReplicaState then = recent[slotOf(header.checkedIndex())];
        if (then != null && then.appliedIndex() == header.checkedIndex() && then.checksum() != header.checksum()) {
            throw new DamagedDataException("up to entry " + header.checkedIndex() + " this member has written something"
                    + " else than the leader; is an atomic procedure not deterministic, or not the same on both?");
        }
    }

    private static int slotOf(long index) {
        return Math.floorMod(index, REMEMBERED_CHECKSUMS);
    }
}
