package dev.tapekv.internal.cluster.lead;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cluster.entry.BatchId;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.entry.RoundHeader;
import dev.tapekv.internal.cluster.execute.Broadcasts;
import dev.tapekv.internal.cluster.execute.CommandRunner;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.disk.FolderTree;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the batches of all members into rounds. A round is executed on what the one before it left, so one is in flight
 * at a time, and whatever arrives meanwhile shares the next. Only the actor may use it.
 */
public final class Sequencer {
    private static final long ROOM_GOOD_FOR_NANOS = MILLISECONDS.toNanos(100);
    private static final long AMPLE_ROOM_BYTES = 256 << 20;

    /** The leader's log. No method blocks. */
    public interface Log {
        boolean isLeading();

        boolean hasOtherMembers();

        /** Completes once this member has come to the round's last entry. */
        CompletableFuture<?> append(RoundHeader header, BatchId id, byte[] round);

        /** Sets the cluster's time back, or works toward that, if it is the time that is wrong and not this clock. */
        CompletableFuture<?> correctTime();

        /** No entry is about to follow this one. */
        void announce(RaftPosition committed);
    }

    private record Batch(BatchId id, Slice bytes, CompletableFuture<RaftPosition> committed) {}

    private record OwnWrite(Consumer<WriteAccess> change, CompletableFuture<Boolean> applied) {}

    private record Flight(BatchId id, List<Batch> batches, List<OwnWrite> own) {}

    private final Executor actor;
    private final Log log;
    private final Replica replica;
    private final Store store;
    private final FolderTree disk;
    private final CommandRunner commands;
    private final Broadcasts broadcasts;
    private final long run = new SecureRandom().nextLong() >>> 1;

    /** By member, since each has one batch in flight. */
    private final Map<String, Batch> waiting = new LinkedHashMap<>();

    private final List<OwnWrite> waitingOwn = new ArrayList<>();
    private @Nullable Flight flight;
    private long lastSequence;
    private boolean correctingTime;
    private DiskRoom room = new DiskRoom(0, 0);
    private long roomNanos;

    public Sequencer(
            Executor actor, Log log, Replica replica, ServerContext server, FolderTree disk, Broadcasts broadcasts) {
        this.actor = actor;
        this.log = log;
        this.replica = replica;
        this.store = server.store();
        this.disk = disk;
        this.commands = new CommandRunner(server);
        this.broadcasts = broadcasts;
    }

    /** Completes with the entry of the batch's round. Fails with a {@link RefusedException} if it is in no round. */
    CompletableFuture<RaftPosition> submit(BatchId id, Slice bytes) {
        Batch batch = new Batch(id, bytes, new CompletableFuture<>());
        Batch earlier = waiting.put(id.member(), batch);
        if (earlier != null) {
            earlier.committed.completeExceptionally(new RefusedException("its member has sent another batch"));
        }
        startRound();
        return batch.committed;
    }

    CompletableFuture<Boolean> submit(Consumer<WriteAccess> change) {
        OwnWrite write = new OwnWrite(change, new CompletableFuture<>());
        waitingOwn.add(write);
        startRound();
        return write.applied;
    }

    /** Any leader's round. */
    public void onApplied(BatchId round, RaftPosition position) {
        Flight done = flight;
        if (done != null && done.id.equals(round)) {
            flight = null;
            done.batches.forEach(batch -> batch.committed.complete(position));
            done.own.forEach(write -> write.applied.complete(true));
            startRound();
            if (flight == null) {
                log.announce(position);
            }
        }
    }

    private void startRound() {
        if (flight != null || correctingTime || (waiting.isEmpty() && waitingOwn.isEmpty())) {
            return;
        }
        ReplicaState base = replica.state();
        if (base == null || !Store.isFarAhead(base.timeMillis(), System.currentTimeMillis())) {
            tryRound();
            return;
        }
        correctingTime = true;
        var unused = log.correctTime()
                .whenCompleteAsync(
                        (done, failure) -> {
                            correctingTime = false;
                            tryRound();
                        },
                        actor);
    }

    private void tryRound() {
        Flight next = new Flight(new BatchId("", run, ++lastSequence), new ArrayList<>(), new ArrayList<>());
        try {
            ReplicaState base = replica.state();
            if (base == null || !base.replicatesEffects() || !log.isLeading() || replica.isDamaged()) {
                throw new RefusedException("it is not the leader");
            }
            launch(next, base);
        } catch (RuntimeException | Error e) {
            next.batches.addAll(waiting.values());
            next.own.addAll(waitingOwn);
            waiting.clear();
            waitingOwn.clear();
            fail(next, e instanceof RefusedException ? e : new RefusedException(e.toString()));
        }
    }

    private void launch(Flight next, ReplicaState base) {
        long timeMillis = System.currentTimeMillis();
        byte[] round = execute(next, base, timeMillis);
        if (next.batches.isEmpty() && next.own.isEmpty()) {
            return;
        }
        RoundHeader header = new RoundHeader(
                base.level(), timeMillis, base.baseIndex(), base.checksum(), RoundHeader.TimeChange.NONE);
        CompletableFuture<?> appended = log.append(header, next.id, round);
        flight = next;
        var unused = appended.whenCompleteAsync((done, failure) -> onAppended(next), actor);
    }

    private byte[] execute(Flight next, ReplicaState base, long timeMillis) {
        measureRoom();
        try (WriteAccess access = store.write();
                RoundBuilder round =
                        new RoundBuilder(access, commands, broadcasts, base, timeMillis, room, log.hasOtherMembers())) {
            List<OwnWrite> own = List.copyOf(waitingOwn);
            waitingOwn.clear();
            own.forEach(write -> addOwn(write, round, next));
            for (Iterator<Batch> batches = waiting.values().iterator(); batches.hasNext(); ) {
                Batch batch = batches.next();
                batches.remove();
                next.batches.add(batch);
                round.addBatch(batch.id, batch.bytes);
                if (round.isFull()) {
                    break;
                }
            }
            DamagedDataException damage = round.damage();
            if (damage != null) {
                replica.noteDamage(damage);
            }
            room = new DiskRoom(room.putBytes() - round.putBytes(), room.marginBytes());
            return round.finish();
        }
    }

    /** Its future completes later, when the store's lock is no longer held. */
    private void addOwn(OwnWrite write, RoundBuilder round, Flight next) {
        try {
            if (round.addOwn(write.change)) {
                next.own.add(write);
            } else {
                actor.execute(() -> write.applied.complete(true));
            }
        } catch (RuntimeException | Error e) {
            actor.execute(() -> write.applied.completeExceptionally(e));
        }
    }

    private void measureRoom() {
        if (room.putBytes() < AMPLE_ROOM_BYTES || System.nanoTime() - roomNanos > ROOM_GOOD_FOR_NANOS) {
            room = DiskRoom.measure(store, disk);
            roomNanos = System.nanoTime();
        }
    }

    /** A round that has not been applied by now is void, or in the hands of the next leader. */
    @SuppressWarnings("ReferenceEquality")
    private void onAppended(Flight sent) {
        if (flight == sent) {
            flight = null;
            fail(sent, new TapeKvException("the leader has changed"));
            startRound();
        }
    }

    private static void fail(Flight lost, Throwable cause) {
        lost.batches.forEach(batch -> batch.committed.completeExceptionally(cause));
        lost.own.forEach(write -> write.applied.complete(false));
    }
}
