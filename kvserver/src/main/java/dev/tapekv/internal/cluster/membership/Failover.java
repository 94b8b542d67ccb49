package dev.tapekv.internal.cluster.membership;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.locks.LockSupport.parkNanos;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.cluster.raft.Raft;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/**
 * Holds an election at once when the leader's process is known to be gone, since its port takes no connections. A leader
 * that is merely silent may be busy, and gets the whole election timeout. Any thread may call.
 */
public final class Failover {
    private static final byte[] NO_BYTES = {};
    private static final int MAX_PROBES = 5;
    private static final long ANSWER_MILLIS = 200;

    private record Candidate(String member, RaftPosition logEnd) {}

    /** Nobody votes for a shorter log than its own. Every follower comes to the same choice, so no votes are split. */
    private static final Comparator<Candidate> FITTEST = Comparator.<Candidate>comparingLong(each -> each.logEnd.term())
            .thenComparingLong(each -> each.logEnd.index())
            .thenComparing(Candidate::member);

    private final String self;
    private final Raft raft;
    private final Peers peers;
    private final Executor background;
    private final AtomicBoolean checking = new AtomicBoolean();

    public Failover(String self, Raft raft, Peers peers, Executor background) {
        this.self = self;
        this.raft = raft;
        this.peers = peers;
        this.background = background;
    }

    /** A connection that brought entries has broken. Never blocks. */
    public void suspectLeader() {
        if (checking.compareAndSet(false, true)) {
            var unused = CompletableFuture.completedFuture(raft.leader())
                    .thenAcceptAsync(this::replaceIfGone, background)
                    .whenComplete((done, failure) -> checking.set(false));
        }
    }

    /** For {@link Rpc#LOG_END}. */
    public byte[] describeLogEnd() {
        ByteWriter out = new ByteWriter();
        raft.logEnd().writeTo(out);
        return out.toBytes();
    }

    private void replaceIfGone(String leader) {
        Map<String, String> members = raft.members();
        String address = members.remove(leader);
        if (address == null || leader.equals(self) || !isGone(address)) {
            return;
        }
        List<Candidate> candidates =
                members.entrySet().stream().map(member -> ask(member.getKey(), member.getValue())).toList().stream()
                        .flatMap(answer -> answer.join().stream())
                        .toList();
        if (raft.isMajority(candidates.stream().map(Candidate::member).collect(Collectors.toSet()))
                && Collections.max(candidates, FITTEST).member.equals(self)) {
            raft.standInPlaceOf(leader);
        }
    }

    /** A process that is ending may hang up a few times before its port is closed. */
    private boolean isGone(String address) {
        for (int probe = 0; probe < MAX_PROBES; probe++) {
            try {
                peers.await(address, Rpc.DESCRIBE, new ByteWriter());
                return false;
            } catch (RefusedException e) {
                return true;
            } catch (TapeKvException e) {
                parkNanos(MILLISECONDS.toNanos(10));
            }
        }
        return false;
    }

    private CompletableFuture<Optional<Candidate>> ask(String member, String address) {
        CompletableFuture<RaftPosition> logEnd = member.equals(self)
                ? CompletableFuture.completedFuture(raft.logEnd())
                : peers.call(address, Rpc.LOG_END, NO_BYTES)
                        .thenApply(reply -> RaftPosition.readFrom(new ByteReader(reply)));
        return logEnd.thenApply(end -> Optional.of(new Candidate(member, end)))
                .orTimeout(ANSWER_MILLIS, MILLISECONDS)
                .exceptionally(silent -> Optional.empty());
    }
}
