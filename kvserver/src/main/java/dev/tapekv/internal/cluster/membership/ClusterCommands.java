package dev.tapekv.internal.cluster.membership;

import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.membership.Topology.Node;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;

/**
 * {@code CLUSTER}, for clients of Redis Cluster. They see one shard with every slot, whose master is the leader. No member
 * ever redirects, so a client with an old map is served all the same.
 */
public final class ClusterCommands {
    private static final int SLOTS = 16_384;
    private static final int CRC16_POLYNOMIAL = 0x1021;

    private final Topology topology;

    private ClusterCommands(Topology topology) {
        this.topology = topology;
    }

    public static void addTo(CommandTable table, Topology topology) {
        ClusterCommands commands = new ClusterCommands(topology);
        Subcommands cluster = new Subcommands()
                .add("INFO", 2, commands::info)
                .add("KEYSLOT key", 3, call -> call.reply().integer(slotOf(call.arg(2))))
                .add("MYID", 2, commands::myId)
                .add("NODES", 2, commands::nodes)
                .add("SHARDS", 2, commands::shards)
                .add("SLOTS", 2, commands::slots);
        table.add("cluster", -2, Access.NONE, Keys.NONE, cluster);
    }

    /** The CRC16 (XMODEM) of the key, or of what is between its first braces if that is not empty. */
    static int slotOf(Slice key) {
        int open = indexOf(key, '{', 0);
        int close = indexOf(key, '}', open + 1);
        boolean tagged = close < key.length() && close > open + 1;
        int crc = 0;
        for (int i = tagged ? open + 1 : 0; i < (tagged ? close : key.length()); i++) {
            crc ^= key.byteAt(i) << Byte.SIZE;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                crc = (crc << 1) ^ ((crc & 0x8000) == 0 ? 0 : CRC16_POLYNOMIAL);
            }
        }
        return crc & (SLOTS - 1);
    }

    /** The key's length, or more, if it is not there. */
    private static int indexOf(Slice key, char wanted, int from) {
        int index = from;
        while (index < key.length() && key.byteAt(index) != wanted) {
            index++;
        }
        return index;
    }

    private void info(CommandContext call) {
        MemberStatus self = topology.self();
        boolean ok = self.refusal().isEmpty();
        List<String> fields = List.of(
                "cluster_state:" + (ok ? "ok" : "fail"),
                "cluster_slots_assigned:" + SLOTS,
                "cluster_slots_ok:" + (ok ? SLOTS : 0),
                "cluster_slots_pfail:0",
                "cluster_slots_fail:" + (ok ? 0 : SLOTS),
                "cluster_known_nodes:" + topology.nodes().size(),
                "cluster_size:1",
                "cluster_current_epoch:" + self.term(),
                "cluster_my_epoch:" + self.term());
        call.reply().verbatim(String.join("\r\n", fields) + "\r\n");
    }

    private void myId(CommandContext call) {
        call.reply()
                .bulk(topology.nodes().stream()
                        .filter(Node::isSelf)
                        .findAny()
                        .orElseThrow()
                        .nodeId());
    }

    private void nodes(CommandContext call) {
        List<Node> nodes = topology.nodes();
        Node master = nodes.get(0);
        StringBuilder lines = new StringBuilder();
        for (Node node : nodes) {
            boolean isMaster = node.equals(master);
            boolean isUp = node.isServing() || node.isSelf();
            lines.append(String.join(
                    " ",
                    node.nodeId(),
                    node.host() + ":" + node.address().port() + "@"
                            + node.address().raftPort(),
                    (node.isSelf() ? "myself," : "") + (isMaster ? "master" : "slave") + (isUp ? "" : ",fail"),
                    isMaster ? "-" : master.nodeId(),
                    "0 0 " + topology.self().term(),
                    isUp ? "connected" : "disconnected"));
            lines.append(isMaster ? " 0-" + (SLOTS - 1) + "\n" : "\n");
        }
        call.reply().verbatim(lines.toString());
    }

    private void slots(CommandContext call) {
        List<Node> all = topology.nodes();
        List<Node> nodes = all.stream()
                .filter(node -> node.isServing() || node.equals(all.get(0)))
                .toList();
        Reply reply = call.reply();
        reply.array(1);
        reply.array(2 + nodes.size());
        reply.integer(0);
        reply.integer(SLOTS - 1);
        for (Node node : nodes) {
            reply.array(4);
            reply.bulk(node.host());
            reply.integer(node.address().port());
            reply.bulk(node.nodeId());
            reply.map(0);
        }
    }

    private void shards(CommandContext call) {
        List<Node> nodes = topology.nodes();
        Reply reply = call.reply();
        reply.array(1);
        reply.map(2);
        reply.bulk("slots");
        reply.array(2);
        reply.integer(0);
        reply.integer(SLOTS - 1);
        reply.bulk("nodes");
        reply.array(nodes.size());
        for (Node node : nodes) {
            reply.map(7);
            field(reply, "id", node.nodeId());
            reply.bulk("port");
            reply.integer(node.address().port());
            field(reply, "ip", node.host());
            field(reply, "endpoint", node.host());
            field(reply, "role", node.equals(nodes.get(0)) ? "master" : "replica");
            reply.bulk("replication-offset");
            reply.integer(node.appliedIndex());
            field(reply, "health", node.isServing() ? "online" : "fail");
        }
    }

    private static void field(Reply reply, String name, String value) {
        reply.bulk(name);
        reply.bulk(value);
    }
}
