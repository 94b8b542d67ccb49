package dev.tapekv.internal.cluster.membership;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.peer.Peers;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where the members take clients, and whether they serve. The log names only their Raft addresses. Any thread may call. */
public final class Topology {
    /** @param nodeId 40 hexadecimal digits, as clients of Redis expect */
    record Node(String nodeId, MemberAddress address, boolean isSelf, boolean isServing, long appliedIndex) {
        /** An IPv6 address without its brackets. */
        String host() {
            return address.host().replaceAll("[\\[\\]]", "");
        }
    }

    private final Supplier<MemberStatus> status;
    private final List<MemberAddress> listed;
    private final Peers peers;

    /** By Raft address: what each said last, and those that did not answer when last asked. */
    private final Map<String, MemberStatus> heard = new ConcurrentHashMap<>();

    private final Set<String> silent = ConcurrentHashMap.newKeySet();

    public Topology(Supplier<MemberStatus> status, List<MemberAddress> listed, Peers peers) {
        this.status = status;
        this.listed = listed;
        this.peers = peers;
    }

    /** Blocks. */
    public void refresh() {
        MemberStatus self = status.get();
        Set<String> others = new HashSet<>(self.members().values());
        others.remove(self.address().raftAddress());
        heard.keySet().retainAll(others);
        silent.retainAll(others);
        peers.describe(others).forEach((address, answer) -> {
            MemberStatus other = answer.status();
            if (other != null && other.clusterId().equals(self.clusterId())) {
                heard.put(address, other);
                silent.remove(address);
            } else {
                silent.add(address);
            }
        });
    }

    MemberStatus self() {
        return status.get();
    }

    /** The leader comes first. While there is none this member does, since any member takes any request. */
    List<Node> nodes() {
        MemberStatus self = status.get();
        List<Node> nodes = new ArrayList<>(List.of(nodeOf(self, self.address(), self, true)));
        self.members().forEach((id, raftAddress) -> {
            MemberStatus other = heard.get(raftAddress);
            Optional<MemberAddress> address = other != null
                    ? Optional.of(other.address())
                    : listed.stream()
                            .filter(member -> member.raftAddress().equals(raftAddress))
                            .findAny();
            if (!id.equals(self.id()) && address.isPresent()) {
                boolean leads = id.equals(self.leader());
                nodes.add(leads ? 0 : nodes.size(), nodeOf(self, address.get(), other, !silent.contains(raftAddress)));
            }
        });
        return nodes;
    }

    /** What was heard of the leader may be from before its election. */
    private static Node nodeOf(MemberStatus self, MemberAddress address, @Nullable MemberStatus said, boolean answers) {
        boolean isServing = address.id().equals(self.leader())
                || (answers && (said == null || said.refusal().isEmpty()));
        byte[] name = (self.clusterId() + "/" + address.id()).getBytes(UTF_8);
        return new Node(
                HexFormat.of().formatHex(sha1().digest(name)),
                address,
                address.id().equals(self.id()),
                isServing,
                said == null ? 0 : Math.max(0, said.appliedIndex()));
    }

    private static MessageDigest sha1() {
        try {
            return MessageDigest.getInstance("SHA-1");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JVM has SHA-1", e);
        }
    }
}
