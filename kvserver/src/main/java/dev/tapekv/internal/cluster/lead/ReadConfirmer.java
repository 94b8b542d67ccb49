package dev.tapekv.internal.cluster.lead;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.cluster.propose.Proposer;
import dev.tapekv.internal.cluster.raft.Raft;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Finds out how far a member must have applied the log before it answers reads, and writes nothing for that. The leader's
 * committed entry will do if a majority is still in its term after the reads have arrived, for then no other has been
 * elected. Ratis's own linearizable read is not used, because a leader that was paused can answer it from an old state.
 * Any thread may call, and none is blocked.
 */
public final class ReadConfirmer {
    private static final byte[] NO_BYTES = {};

    /** How long the members that answered last time get, before the others are asked too. */
    private static final Executor SECOND_CHOICE = CompletableFuture.delayedExecutor(10, MILLISECONDS, Runnable::run);

    private final String self;
    private final Raft raft;
    private final Peers peers;
    private volatile Set<String> quickest = Set.of();

    public ReadConfirmer(String self, Raft raft, Peers peers) {
        this.self = self;
        this.raft = raft;
        this.peers = peers;
    }

    /** On any member. */
    public CompletableFuture<Proposer.ReadPoint> confirm() {
        String leader = raft.leader();
        if (leader.equals(self)) {
            return confirmAsLeader(self, raft.term());
        }
        String address = raft.members().get(leader);
        if (address == null) {
            return CompletableFuture.failedFuture(new RefusedException("there is no leader"));
        }
        byte[] request = new ByteWriter().text(self).number(raft.term()).toBytes();
        return peers.call(address, Rpc.CONFIRM_READ, request).thenApply(reply -> {
            ByteReader in = new ByteReader(reply);
            Proposer.ReadPoint point = new Proposer.ReadPoint(RaftPosition.readFrom(in), in.number());
            raft.noteCommitted(point.committed());
            return point;
        });
    }

    /** {@code [member:text][its term]} gets {@code [committed][timeMillis]} */
    public CompletableFuture<byte[]> answer(ByteReader request) {
        return confirmAsLeader(request.text(), request.number()).thenApply(point -> {
            ByteWriter out = new ByteWriter();
            point.committed().writeTo(out);
            return out.number(point.timeMillis()).toBytes();
        });
    }

    /** The member that asks counts toward the majority, so in a cluster of three nobody else is asked. */
    private CompletableFuture<Proposer.ReadPoint> confirmAsLeader(String asker, long askersTerm) {
        RaftPosition committed = raft.committed();
        if (committed.equals(RaftPosition.START)) {
            return CompletableFuture.failedFuture(new RefusedException("it is not the leader"));
        }
        Poll poll = new Poll(committed.term());
        poll.count(self, committed.term());
        poll.count(asker, askersTerm);
        if (!poll.won.isDone()) {
            poll.ask(quickest);
        }
        Proposer.ReadPoint point = new Proposer.ReadPoint(committed, System.currentTimeMillis());
        return poll.won.thenApply(unused -> point);
    }

    private final class Poll {
        final CompletableFuture<Void> won = new CompletableFuture<>();
        private final long term;
        private final Map<String, String> members = raft.members();
        private final Set<String> asked = new HashSet<>();
        private final Set<String> answered = new HashSet<>();
        private final Set<String> agreeing = new HashSet<>();

        Poll(long term) {
            this.term = term;
        }

        void ask(Set<String> firstChoice) {
            if (askAmong(firstChoice)) {
                SECOND_CHOICE.execute(() -> askAmong(members.keySet()));
            } else {
                askAmong(members.keySet());
            }
        }

        /** Returns whether it has asked anybody. */
        private boolean askAmong(Set<String> candidates) {
            List<String> chosen;
            synchronized (this) {
                chosen = candidates.stream()
                        .filter(member -> !won.isDone() && members.containsKey(member) && !asked.contains(member))
                        .toList();
                asked.addAll(chosen);
            }
            for (String member : chosen) {
                var unused = peers.call(requireNonNull(members.get(member)), Rpc.TERM, NO_BYTES)
                        .whenComplete((reply, failure) -> {
                            if (count(member, failure == null ? new ByteReader(reply).number() : -1)) {
                                quickest = agreeing();
                            }
                        });
            }
            return !chosen.isEmpty();
        }

        private synchronized Set<String> agreeing() {
            return Set.copyOf(agreeing);
        }

        /** Returns whether this answer has made the majority. */
        boolean count(String member, long itsTerm) {
            boolean isMajority;
            boolean isOver;
            synchronized (this) {
                asked.add(member);
                answered.add(member);
                if (itsTerm == term) {
                    agreeing.add(member);
                }
                isMajority = raft.isMajority(agreeing);
                isOver = answered.containsAll(members.keySet());
            }
            if (isOver && !isMajority) {
                won.completeExceptionally(new RefusedException("no majority follows it"));
            }
            return isMajority && won.complete(null);
        }
    }
}
