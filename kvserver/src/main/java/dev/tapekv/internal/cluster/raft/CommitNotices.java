package dev.tapekv.internal.cluster.raft;

import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.cluster.entry.RaftPosition;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftGroupIdProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.RaftServerAsynchronousProtocol;

/**
 * Passes the leader's word that an entry is committed on to this follower's Ratis, which would otherwise wait for the next
 * entry or heartbeat. It takes the form of the very heartbeat that the leader could have sent. Any thread may call.
 */
final class CommitNotices {
    private final Executor executor;
    private final AtomicReference<RaftPosition> latest = new AtomicReference<>(RaftPosition.START);

    private boolean stopped;

    /** @param executor takes the calls of Ratis, which may block */
    CommitNotices(Executor executor) {
        this.executor = executor;
    }

    void note(RaftPosition committed) {
        latest.accumulateAndGet(committed, (known, news) -> news.isAfter(known) ? news : known);
    }

    /** Call it again whenever the log has grown: Ratis commits nothing that it has yet to force. */
    void passOn(RaftServer.Division group) {
        if (isNews(group)) {
            try {
                executor.execute(() -> sendHeartbeat(group));
            } catch (RejectedExecutionException stopping) {
                // The next start reads the log again.
            }
        }
    }

    private boolean isNews(RaftServer.Division group) {
        RaftPosition committed = requireNonNull(latest.get());
        return committed.term() == group.getInfo().getCurrentTerm()
                && committed.index() > group.getRaftLog().getLastCommittedIndex()
                && committed.index() <= group.getRaftLog().getFlushIndex();
    }

    /** Before Ratis closes, which would log an error for a late heartbeat. */
    synchronized void stop() {
        stopped = true;
    }

    private synchronized void sendHeartbeat(RaftServer.Division group) {
        RaftPosition committed = requireNonNull(latest.get());
        long term = group.getInfo().getCurrentTerm();
        RaftPeerId leader = group.getInfo().getLeaderId();
        if (stopped
                || leader == null
                || term != committed.term()
                || !group.getInfo().isFollower()
                || !isNews(group)) {
            return;
        }
        AppendEntriesRequestProto heartbeat = AppendEntriesRequestProto.newBuilder()
                .setServerRequest(requestFrom(leader, group))
                .setLeaderTerm(term)
                .setPreviousLog(committed.toTermIndex().toProto())
                .setLeaderCommit(committed.index())
                .build();
        try {
            var unused = ((RaftServerAsynchronousProtocol) group).appendEntriesAsync(heartbeat);
        } catch (IOException notRunning) {
            // The leader's own heartbeat follows.
        }
    }

    static RaftRpcRequestProto requestFrom(RaftPeerId leader, RaftServer.Division group) {
        return RaftRpcRequestProto.newBuilder()
                .setRequestorId(leader.toByteString())
                .setReplyId(group.getId().toByteString())
                .setRaftGroupId(RaftGroupIdProto.newBuilder()
                        .setId(group.getMemberId().getGroupId().toByteString()))
                .build();
    }
}
