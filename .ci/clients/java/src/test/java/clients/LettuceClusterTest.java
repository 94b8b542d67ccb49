package clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.KeyValue;
import io.lettuce.core.ReadFrom;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.sync.RedisAdvancedClusterCommands;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "FOLLOWER_URL", matches = ".+")
class LettuceClusterTest {
    private final RedisClusterClient client = RedisClusterClient.create(System.getenv("FOLLOWER_URL"));
    private final StatefulRedisClusterConnection<String, String> connection = client.connect();
    private final RedisAdvancedClusterCommands<String, String> commands = connection.sync();

    @AfterEach
    void close() {
        client.close();
    }

    @Test
    void findsTheLeaderAndItsReplicas() {
        RedisClusterNode master = client.getPartitions().getMasterBySlot(SlotHash.getSlot("k"));

        assertThat(master.getUri().getPort()).hasToString(System.getenv("LEADER_PORT"));
        assertThat(master.getSlots()).hasSize(SlotHash.SLOT_COUNT);
        assertThat(client.getPartitions()).filteredOn(node -> master.getNodeId().equals(node.getSlaveOf())).hasSize(2);
        assertThat(connection.getConnection(master.getNodeId()).sync().clusterMyId()).isEqualTo(master.getNodeId());
        assertThat(ClusterPartitionParser.parse(commands.clusterShards())).hasSize(3);
    }

    @Test
    void replicasReadTheLatestWrite() {
        connection.setReadFrom(ReadFrom.REPLICA);
        commands.mset(Map.of("a", "1", "b", "2"));

        assertThat(commands.mget("a", "b")).extracting(KeyValue::getValue).containsExactly("1", "2");
    }
}
