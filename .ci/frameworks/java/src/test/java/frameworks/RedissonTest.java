package frameworks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.redisson.Redisson;
import org.redisson.api.RBucket;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RLock;
import org.redisson.api.RMap;
import org.redisson.api.RMapCache;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.config.Config;

/** Two clients, which stand for two processes. */
@Timeout(value = 2, unit = MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RedissonTest {
    private static final RedissonClient ONE = connect();
    private static final RedissonClient OTHER = connect();

    private static RedissonClient connect() {
        Config config = new Config();
        config.useSingleServer().setAddress(System.getenv("REDIS_URL"));
        return Redisson.create(config);
    }

    @AfterAll
    static void disconnect() {
        ONE.shutdown();
        OTHER.shutdown();
    }

    @Test
    void map() {
        RMap<Integer, LocalDate> days = ONE.getMap("days");
        IntStream.range(0, 300).forEach(day -> days.fastPut(day, LocalDate.ofEpochDay(day)));
        assertThat(days.put(1, LocalDate.MAX)).isEqualTo(LocalDate.ofEpochDay(1));
        assertThat(days.putIfAbsent(1, LocalDate.MIN)).isEqualTo(LocalDate.MAX);
        assertThat(days.replace(1, LocalDate.MAX, LocalDate.MIN)).isTrue();
        assertThat(days.compute(2, (day, date) -> date.plusDays(1))).isEqualTo(LocalDate.ofEpochDay(3));
        assertThat(days.remove(0)).isEqualTo(LocalDate.EPOCH);
        assertThat(Map.copyOf(OTHER.<Integer, LocalDate>getMap("days")))
                .hasSize(299)
                .containsEntry(1, LocalDate.MIN);
    }

    @Test
    void mapWhoseEntriesExpire() {
        RMapCache<String, String> tokens = ONE.getMapCache("tokens");
        tokens.put("lasting", "a", 10, MINUTES);
        tokens.put("brief", "b", 200, MILLISECONDS);
        await().atMost(Duration.ofMinutes(1)).until(() -> tokens.get("brief") == null);
        assertThat(tokens.readAllMap()).isEqualTo(Map.of("lasting", "a"));
        assertThat(tokens.remainTimeToLive("lasting")).isBetween(480_000L, 600_000L);
    }

    @Test
    void mapThatIsCachedInEachClient() {
        RLocalCachedMap<String, Integer> here = ONE.getLocalCachedMap(LocalCachedMapOptions.name("prices"));
        RLocalCachedMap<String, Integer> there = OTHER.getLocalCachedMap(LocalCachedMapOptions.name("prices"));
        here.put("tea", 1);
        await().atMost(Duration.ofMinutes(1)).until(() -> there.get("tea") == 1 && !there.getCachedMap().isEmpty());
        here.put("tea", 2);
        await().atMost(Duration.ofMinutes(1)).until(() -> there.get("tea") == 2);
    }

    @Test
    void lockExcludes() {
        assertExcludes("plain", client -> client.getLock("plain-lock"));
    }

    @Test
    void fairLockExcludes() {
        assertExcludes("fair", client -> client.getFairLock("fair-lock"));
    }

    @Test
    void writeLockExcludes() {
        assertExcludes("write", client -> client.getReadWriteLock("write-lock").writeLock());
    }

    @Test
    void lockIsReentrantAndOnlyItsOwnerUnlocksIt() {
        RLock lock = ONE.getLock("owned");
        lock.lock();
        lock.lock();
        assertThat(lock.getHoldCount()).isEqualTo(2);
        assertThat(OTHER.getLock("owned").tryLock()).isFalse();
        assertThatThrownBy(OTHER.getLock("owned")::unlock).isInstanceOf(IllegalMonitorStateException.class);
        lock.unlock();
        lock.unlock();
        assertThat(lock.isLocked()).isFalse();
    }

    /** The leases are long, so a waiter that is not woken by a published message makes the test time out. */
    private static void assertExcludes(String counterName, Function<RedissonClient, RLock> lockOf) {
        List<CompletableFuture<Void>> workers = List.of(ONE, OTHER, ONE, OTHER).stream()
                .map(client -> CompletableFuture.runAsync(
                        () -> countUp(client.getBucket(counterName), lockOf.apply(client)),
                        task -> new Thread(task).start()))
                .toList();
        workers.forEach(CompletableFuture::join);
        assertThat(ONE.<Integer>getBucket(counterName).get()).isEqualTo(100);
    }

    private static void countUp(RBucket<Integer> counter, RLock lock) {
        for (int i = 0; i < 25; i++) {
            lock.lock(10, MINUTES);
            try {
                Integer count = counter.get();
                counter.set(count == null ? 1 : count + 1);
            } finally {
                lock.unlock();
            }
        }
    }
}
