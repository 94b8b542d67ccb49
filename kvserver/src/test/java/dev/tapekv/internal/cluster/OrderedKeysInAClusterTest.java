package dev.tapekv.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Codecs;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.internal.testing.Bank;
import dev.tapekv.internal.testing.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class OrderedKeysInAClusterTest {
    @Test
    void transactionsPollsAndRangeDeletesComeOutTheSameOnEveryMember(@TempDir Path folder) {
        TestMember[] members =
                Stream.of("a", "b", "c").map(id -> new TestMember(folder, id)).toArray(TestMember[]::new);
        List<RemoteStore> clients = new ArrayList<>();
        try {
            TestMember.startAll(members);
            for (TestMember member : members) {
                clients.add(RemoteStore.builder("tapekv://127.0.0.1:" + member.address.port())
                        .timeout(Duration.ofMinutes(1))
                        .connect());
            }
            Bank.assertStaysBalanced(clients, 10);

            SortedStoreMap<Long, String> jobs =
                    clients.get(0).sortedMap("jobs", OrderedCodecs.longs(), Codecs.string());
            jobs.putAll(Map.of(1L, "a", 2L, "b", 3L, "c", 4L, "d"));
            assertThat(Threads.run(2, consumer -> jobs.pollFirstEntry().getValue()))
                    .containsExactlyInAnyOrder("a", "b");
            jobs.tailMap(4L).clear();
            assertThat(jobs).containsOnlyKeys(3L);
            assertEachEntryGoesToOneConsumer(clients);
            assertThat(members[1].contents()).isEqualTo(members[0].contents()).isEqualTo(members[2].contents());
        } finally {
            clients.forEach(RemoteStore::close);
            TestMember.stopAll(members);
        }
    }

    /** Each consumer has a connection of its own, and the first polls in transactions. */
    private static void assertEachEntryGoesToOneConsumer(List<RemoteStore> clients) {
        List<Long> all = LongStream.range(0, 60).boxed().toList();
        queueOf(clients.get(0)).putAll(all.stream().collect(Collectors.toMap(n -> n, n -> n)));
        List<List<Long>> taken = Threads.run(clients.size(), consumer -> {
            RemoteStore client = clients.get(consumer);
            SortedStoreMap<Long, Long> queue = queueOf(client);
            return Stream.generate(() -> consumer == 0
                            ? client.transaction(tx -> tx.of(queue).pollFirstEntry())
                            : queue.pollFirstEntry())
                    .takeWhile(Objects::nonNull)
                    .map(Map.Entry::getValue)
                    .toList();
        });
        assertThat(taken.stream().flatMap(List::stream).sorted()).isEqualTo(all);
    }

    private static SortedStoreMap<Long, Long> queueOf(RemoteStore client) {
        return client.sortedMap("queue", OrderedCodecs.longs(), Codecs.longs());
    }
}
