package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import dev.tapekv.internal.types.stream.StreamId;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random commands on a stream with a consumer group, under a clock that the test moves, and across restarts. */
class StreamModelTest {
    private record Delivery(String consumer, long millis, long count) {}

    private final AtomicLong clock = new AtomicLong(1_700_000_000_000L);
    private final TreeMap<StreamId, String> entries = new TreeMap<>();
    private final TreeMap<StreamId, Delivery> pending = new TreeMap<>();
    private StreamId last = StreamId.MIN;
    private StreamId delivered = StreamId.MIN;
    private Random random;
    private RespClient client;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void aStreamAndItsPendingEntriesBehaveAsSortedMapsDo(long seed, @TempDir Path data) {
        random = new Random(seed);
        for (int life = 0; life < 3; life++) {
            try (TestServer server =
                            TestServer.start(data, new StoreOptions().clock(clock::get), TestServer.tcpOnly());
                    RespClient connected = server.connect()) {
                client = connected;
                client.call("XGROUP", "CREATE", "log", "g", "$", "MKSTREAM");
                for (int step = 0; step < 300; step++) {
                    clock.addAndGet(random.nextInt(3));
                    change("consumer" + random.nextInt(3));
                    if (step % 10 == 0) {
                        checkAll();
                    }
                }
            }
        }
    }

    private void change(String consumer) {
        switch (entries.isEmpty() ? 0 : random.nextInt(9)) {
            case 0, 1, 2 -> random.ints(1 + random.nextInt(4)).forEach(value -> add("v" + value));
            case 3 -> {
                StreamId id = pick(entries);
                entries.remove(id);
                expect(1L, "XDEL", "log", id, id);
            }
            case 4 -> {
                var removed = entries.headMap(
                        random.nextInt(15) == 0
                                ? pick(entries)
                                : entries.firstKey().next());
                long count = removed.size();
                removed.clear();
                expect(count, "XTRIM", "log", "MINID", entries.isEmpty() ? last.next() : entries.firstKey());
            }
            case 5, 6 -> read(consumer, 1 + random.nextInt(6));
            case 7 -> {
                StreamId id = pick(pending.isEmpty() ? entries : pending);
                expect(pending.remove(id) == null ? 0L : 1L, "XACK", "log", "g", id);
            }
            default -> claim(consumer, random.nextInt(40));
        }
    }

    private void add(String value) {
        last = clock.get() > last.millis() ? new StreamId(clock.get(), 0) : last.next();
        entries.put(last, value);
        expect(last.toString(), "XADD", "log", "MAXLEN", "~", 20, "*", "f", value);
        for (int excess = entries.size() >= 120 ? 100 : 0; excess > 0; excess--) {
            entries.pollFirstEntry();
        }
    }

    private void read(String consumer, int count) {
        List<StreamId> ids =
                entries.tailMap(delivered, false).keySet().stream().limit(count).toList();
        for (StreamId id : ids) {
            pending.put(id, new Delivery(consumer, clock.get(), 1));
            delivered = id;
        }
        Object reply = ids.isEmpty() ? null : List.of(List.of("log", listed(ids)));
        expect(reply, "XREADGROUP", "GROUP", "g", consumer, "COUNT", count, "STREAMS", "log", ">");
    }

    private void claim(String consumer, int minIdle) {
        List<StreamId> claimed = new ArrayList<>();
        List<String> gone = new ArrayList<>();
        new TreeMap<>(pending).forEach((id, delivery) -> {
            if (!entries.containsKey(id)) {
                pending.remove(id);
                gone.add(id.toString());
            } else if (clock.get() - delivery.millis >= minIdle) {
                pending.put(id, new Delivery(consumer, clock.get(), delivery.count + 1));
                claimed.add(id);
            }
        });
        expect(List.of("0-0", listed(claimed), gone), "XAUTOCLAIM", "log", "g", consumer, minIdle, "-", "COUNT", 9999);
    }

    private void checkAll() {
        expect((long) entries.size(), "XLEN", "log");
        expect(listed(List.copyOf(entries.descendingKeySet())), "XREVRANGE", "log", "+", "-");
        for (String consumer : List.of("consumer0", "consumer1", "consumer2")) {
            List<List<Object>> rows = new ArrayList<>();
            pending.forEach((id, delivery) -> {
                if (delivery.consumer.equals(consumer)) {
                    rows.add(List.of(id.toString(), consumer, clock.get() - delivery.millis, delivery.count));
                }
            });
            expect(rows, "XPENDING", "log", "g", "-", "+", 9999, consumer);
        }
    }

    private StreamId pick(Map<StreamId, ?> from) {
        return List.copyOf(from.keySet()).get(random.nextInt(from.size()));
    }

    private List<?> listed(List<StreamId> ids) {
        return ids.stream()
                .map(id -> List.of(id.toString(), List.of("f", entries.get(id))))
                .toList();
    }

    private void expect(Object reply, Object... command) {
        assertThat(client.call(command)).as(Arrays.toString(command)).isEqualTo(reply);
    }
}
