package dev.tapekv.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Codecs;
import dev.tapekv.StoreMap;
import dev.tapekv.Watch;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.internal.testing.RespClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class WatchesInAClusterTest {
    @Test
    void everyMemberGivesTheSameChangesAndNotifiesOfAnExpiry(@TempDir Path folder) throws InterruptedException {
        TestMember[] members =
                Stream.of("a", "b", "c").map(id -> new TestMember(folder, id)).toArray(TestMember[]::new);
        List<RemoteStore> clients = new ArrayList<>();
        try {
            TestMember.startAll(members);
            List<BlockingQueue<String>> seen = new ArrayList<>();
            for (TestMember member : members) {
                clients.add(RemoteStore.builder("tapekv://127.0.0.1:" + member.address.port())
                        .timeout(Duration.ofMinutes(1))
                        .connect());
                BlockingQueue<String> changes = new LinkedBlockingQueue<>();
                seen.add(changes);
                Watch unused = mapOf(clients.get(clients.size() - 1))
                        .watch(change -> changes.add(change.kind() + " " + change.key() + " " + change.version()));
            }
            TestMember follower = TestMember.followerOf(members);
            try (RespClient subscriber = follower.connect()) {
                follower.call("CONFIG", "SET", "notify-keyspace-events", "Ex");
                subscriber.call("SUBSCRIBE", "__keyevent@0__:expired");
                mapOf(clients.get(0)).set("brief", "v", Duration.ofMillis(1));
                assertThat(subscriber.read()).isEqualTo(List.of("message", "__keyevent@0__:expired", "m:brief"));
            }
            follower.call("SET", "m:lock", "first", "PX", 1);
            while (follower.call("SET", "m:lock", "second", "NX") == null) {
                // Until it has expired.
            }
            mapOf(clients.get(1)).delete("lock");

            for (String expected :
                    List.of("PUT brief", "EXPIRE brief", "PUT lock", "EXPIRE lock", "PUT lock", "DELETE lock")) {
                assertThat(seen.get(0).take())
                        .startsWith(expected + " ")
                        .isEqualTo(seen.get(1).take())
                        .isEqualTo(seen.get(2).take());
            }
        } finally {
            clients.forEach(RemoteStore::close);
            TestMember.stopAll(members);
        }
    }

    private static StoreMap<String, String> mapOf(RemoteStore client) {
        return client.map("m", Codecs.string(), Codecs.string());
    }
}
