package dev.tapekv.internal.cluster.raft;

import static java.util.Objects.requireNonNull;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberFile;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.jspecify.annotations.Nullable;

/** This member's Ratis server, in our terms. It listens before it has a group, so that members can find each other. */
public final class Raft implements AutoCloseable {
    private static final long SILENT_AFTER_MILLIS = 5000;

    private final RaftPeerId id;
    private final ClientId clientId = ClientId.randomId();
    private final AtomicLong callIds = new AtomicLong();
    private final CommitNotices notices;
    private volatile boolean called;
    private volatile @Nullable RaftServer server;
    private volatile RaftServer.@Nullable Division group;

    /** @param executor takes the calls that may block
     */
    public Raft(String member, Executor executor) {
        id = RaftPeerId.valueOf(member);
        notices = new CommitNotices(executor);
    }

    /** Ratis would end the JVM over a port in use. */
    public static void checkPort(ClusterOptions options) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(options.bindHost(), options.self().raftPort()));
        } catch (IOException e) {
            throw new TapeKvException(
                    "cannot listen for other members on " + options.bindHost() + ":"
                            + options.self().raftPort() + ": " + e.getMessage(),
                    e);
        }
    }

    /** Takes part in the folder's cluster at once, if it has one. */
    public void listen(
            ClusterOptions options,
            MemberFile file,
            StateMachine machine,
            ServerServiceDefinition peerService,
            Runnable onLeaderLost)
            throws IOException {
        RaftGroup known = file.isSettled() ? groupOf(file) : null;
        RaftServer started = RaftServer.newBuilder()
                .setServerId(id)
                .setGroup(known)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStateMachine(machine)
                .setProperties(RatisSettings.properties(options))
                .setParameters(RatisSettings.parameters(
                        options,
                        peerService,
                        new RaftCalls(() -> called = true, file::forceLogFolder, this::passOnCommits, onLeaderLost)))
                .build();
        server = started;
        started.start();
        group = known == null ? null : started.getDivision(known.getGroupId());
    }

    /** For a folder that has only now become part of a cluster. */
    public void takePart(MemberFile file) throws IOException {
        RaftGroup settled = groupOf(file);
        check(server().groupManagement(GroupManagementRequest.newAdd(clientId, id, nextCallId(), settled, false)));
        group = server().getDivision(settled.getGroupId());
    }

    /** The founders count only until the log names members. One that is added later starts out knowing of none. */
    private static RaftGroup groupOf(MemberFile file) {
        return RaftGroup.valueOf(
                RaftGroupId.valueOf(UUID.fromString(file.clusterId())),
                file.founders().stream()
                        .map(founder ->
                                peer(founder.address().id(), founder.address().raftAddress()))
                        .toList());
    }

    /** Whether any cluster has sent entries to this address, or asked for its vote. */
    public boolean hasBeenCalled() {
        return called;
    }

    /** Ratis stops a member that has been removed, or whose log has failed. */
    public boolean hasStopped() {
        RaftServer.Division now = group;
        return now != null && !now.getInfo().isAlive();
    }

    public String role() {
        RaftServer.Division now = group;
        if (now == null) {
            return MemberStatus.STARTING;
        }
        if (now.getInfo().isLeader()) {
            return MemberStatus.LEADER;
        }
        if (now.getRaftConf().getPeer(id) == null) {
            return MemberStatus.JOINING;
        }
        return now.getInfo().isCandidate() ? MemberStatus.CANDIDATE : MemberStatus.FOLLOWER;
    }

    public boolean isReadyLeader() {
        RaftServer.Division now = group;
        return now != null && now.getInfo().isLeaderReady();
    }

    /** Empty for none. */
    public String leader() {
        RaftServer.Division now = group;
        RaftPeerId leader = now == null ? null : now.getInfo().getLeaderId();
        return leader == null ? "" : leader.toString();
    }

    /** Each member's Raft address. During a change, those before it and those after. */
    public Map<String, String> members() {
        Map<String, String> members = new TreeMap<>();
        RaftServer.Division now = group;
        if (now != null) {
            now.getRaftConf()
                    .getAllPeers()
                    .forEach(peer -> members.put(peer.getId().toString(), peer.getAddress()));
        }
        return members;
    }

    public long term() {
        RaftServer.Division now = group;
        return now == null ? 0 : now.getInfo().getCurrentTerm();
    }

    public long appliedIndex() {
        RaftServer.Division now = group;
        return now == null ? -1 : now.getInfo().getLastAppliedIndex();
    }

    /** The last entry in this member's log. */
    public RaftPosition logEnd() {
        RaftServer.Division now = group;
        TermIndex last = now == null ? null : now.getRaftLog().getLastEntryTermIndex();
        return last == null ? RaftPosition.START : new RaftPosition(last.getTerm(), last.getIndex());
    }

    /** On a ready leader, whose term it is of: the last committed entry. Elsewhere {@link RaftPosition#START}. */
    public RaftPosition committed() {
        long term = term();
        if (!isReadyLeader()) {
            return RaftPosition.START;
        }
        long index = group().getRaftLog().getLastCommittedIndex();
        return term() == term ? new RaftPosition(term, index) : RaftPosition.START;
    }

    /** On a follower, which the leader has told so. Never blocks. */
    public void noteCommitted(RaftPosition committed) {
        notices.note(committed);
        passOnCommits();
    }

    private void passOnCommits() {
        RaftServer.Division now = group;
        if (now != null) {
            notices.passOn(now);
        }
    }

    /** During a change of the members, of those before it and of those after. */
    public boolean isMajority(Set<String> members) {
        RaftConfiguration known = group().getRaftConf();
        return isMajority(members, known.getCurrentPeers())
                && (known.getPreviousPeers().isEmpty() || isMajority(members, known.getPreviousPeers()));
    }

    private static boolean isMajority(Set<String> members, Collection<RaftPeer> all) {
        return 2
                        * all.stream()
                                .filter(peer -> members.contains(peer.getId().toString()))
                                .count()
                > all.size();
    }

    /** How far each member was last heard to know the log to be committed. */
    public Map<String, Long> commitIndexes() {
        Map<String, Long> indexes = new TreeMap<>();
        RaftServer.Division now = group;
        if (now != null) {
            now.getCommitInfos()
                    .forEach(info -> indexes.put(info.getServer().getId().toStringUtf8(), info.getCommitIndex()));
        }
        return indexes;
    }

    /** How far the slowest follower that still answers has come; no limit unless this member leads. */
    public long slowestFollowerIndex() {
        Map<String, Long> indexes = commitIndexes();
        return group().getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList().stream()
                .filter(follower -> follower.getLastRpcElapsedTimeMs() < SILENT_AFTER_MILLIS)
                .map(ServerRpcProto::getId)
                .mapToLong(follower -> indexes.getOrDefault(follower.getId().toStringUtf8(), -1L))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Completes once this member, as the leader, has applied the entry. It may block briefly. */
    public CompletableFuture<Void> append(byte[] header, byte[] fragment) {
        ByteString entry = UnsafeByteOperations.unsafeWrap(header).concat(UnsafeByteOperations.unsafeWrap(fragment));
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(clientId)
                .setServerId(id)
                .setGroupId(groupId())
                .setCallId(nextCallId())
                .setMessage(Message.valueOf(entry))
                .setType(RaftClientRequest.writeRequestType())
                .build();
        try {
            // The server's method of this name would hand over to a pool, and wait for that.
            return ((RaftClientAsynchronousProtocol) group())
                    .submitClientRequestAsync(request)
                    .thenAccept(Raft::check);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Blocks until the change is committed, which a new member must first catch up for. */
    public void changeMembers(Map<String, String> from, Map<String, String> to) {
        SetConfigurationRequest.Arguments change = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(peers(from))
                .setServersInNewConf(peers(to))
                .build();
        try {
            check(server().setConfiguration(
                            new SetConfigurationRequest(clientId, id, groupId(), nextCallId(), change)));
        } catch (IOException | CompletionException e) {
            throw new TapeKvException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Has Ratis dial this member afresh for its next call. It may block while calls under way end. */
    public void reconnect(String member) {
        server().getServerRpc().handleException(RaftPeerId.valueOf(member), new IOException("reconnect"), true);
    }

    /** Starts an election without waiting, as if this leader had handed over. Does nothing if another leads by now. */
    public void standInPlaceOf(String leader) {
        StartLeaderElectionRequestProto request = StartLeaderElectionRequestProto.newBuilder()
                .setServerRequest(CommitNotices.requestFrom(RaftPeerId.valueOf(leader), group()))
                .setLeaderLastEntry(logEnd().toTermIndex().toProto())
                .build();
        try {
            if (leader().equals(leader)) {
                server().startLeaderElection(request);
            }
        } catch (IOException notRunning) {
            // The others elect one when their time is up.
        }
    }

    /** Blocks until {@code successor} leads; with none, only steps down. Returns whether it worked. */
    public boolean handOver(@Nullable String successor) {
        RaftPeerId next = successor == null ? null : RaftPeerId.valueOf(successor);
        try {
            return server().transferLeadership(
                            new TransferLeadershipRequest(clientId, id, groupId(), nextCallId(), next, 2000))
                    .isSuccess();
        } catch (IOException | CompletionException e) {
            return false;
        }
    }

    @Override
    public void close() {
        notices.stop();
        RaftServer started = server;
        try {
            if (started != null) {
                started.close();
            }
        } catch (IOException e) {
            throw new TapeKvException("cannot close the cluster's log: " + e.getMessage(), e);
        }
    }

    private static void check(RaftClientReply reply) {
        if (!reply.isSuccess()) {
            throw new TapeKvException(String.valueOf(reply.getException()), reply.getException());
        }
    }

    private static List<RaftPeer> peers(Map<String, String> members) {
        return members.entrySet().stream()
                .map(member -> peer(member.getKey(), member.getValue()))
                .toList();
    }

    private static RaftPeer peer(String member, String raftAddress) {
        return RaftPeer.newBuilder().setId(member).setAddress(raftAddress).build();
    }

    private long nextCallId() {
        return callIds.incrementAndGet();
    }

    private RaftGroupId groupId() {
        return group().getMemberId().getGroupId();
    }

    private RaftServer server() {
        return requireNonNull(server);
    }

    private RaftServer.Division group() {
        return requireNonNull(group);
    }
}
