package clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.params.SetParams;

class JedisTest {
    private final URI url = URI.create(System.getenv("REDIS_URL"));
    private final RedisClient client = RedisClient.create(url);

    @BeforeEach
    void empty() {
        client.flushDB();
    }

    @AfterEach
    void close() {
        client.close();
    }

    @Test
    void stringsAndErrors() {
        assertThat(client.set("k", "värde", SetParams.setParams().nx().ex(3600))).isEqualTo("OK");
        assertThat(client.ttl("k")).isBetween(3500L, 3600L);
        assertThat(client.mget("k", "absent")).containsExactly("värde", null);
        assertThatThrownBy(() -> client.pfadd("visitors", "a")).hasMessageContaining("has no HyperLogLog");
    }

    @Test
    void pipelineAndScan() {
        try (AbstractPipeline pipeline = client.pipelined()) {
            for (int i = 0; i < 5000; i++) {
                pipeline.set("key:" + i, "v");
            }
        }
        assertThat(new HashSet<>(client.scanIteration(100, "key:*").collect(new ArrayList<>()))).hasSize(5000);
    }

    @Test
    void transactions() {
        try (Jedis connection = new Jedis(url)) {
            connection.watch("n");
            client.set("n", "7");
            Transaction overtaken = connection.multi();
            overtaken.set("n", "0");
            assertThat(overtaken.exec()).isNull();

            Transaction transaction = connection.multi();
            transaction.incr("n");
            transaction.get("n");
            assertThat(transaction.exec()).containsExactly(8L, "8");
        }
    }
}
