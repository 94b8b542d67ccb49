package dev.tapekv.internal.types;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.types.collection.KeyCopy;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NoAllocationTest {
    private final Keys keys = new Keys();
    private final Strings strings = new Strings(keys);
    private final Slice key = Slice.of("key");
    private final Slice other = Slice.of("other");
    private final Slice value = Slice.of("12");

    /** The least of a few rounds: the first loads classes, and they are too few for the optimizer to hide anything. */
    @Test
    void smallValuesAreChangedWithoutAllocating(@TempDir Path data) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long leastBytes = Long.MAX_VALUE;
        try (Store store = Store.open(data, new StoreOptions());
                WriteAccess access = store.write()) {
            keys.use(access);
            for (int round = 0; round < 5; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                boolean allApplied = useEveryMeaning(access.now() + 1000);
                leastBytes = Math.min(leastBytes, threads.getCurrentThreadAllocatedBytes() - before);
                assertThat(allApplied).isTrue();
            }
        }
        assertThat(leastBytes).isZero();
    }

    private boolean useEveryMeaning(long laterMillis) {
        return strings.put(key, value, laterMillis, null) > 0
                && strings.wouldReplace(key)
                && strings.meets(SetCondition.IF_EQUAL, keys.find(key), value)
                && strings.increment(key, 1) == 13
                && strings.append(key, value, MemoryQuota.UNLIMITED) == 4
                && strings.setRange(key, 6, value, MemoryQuota.UNLIMITED) == 8
                && keys.persist(key)
                && keys.expire(key, laterMillis, ExpiryCondition.IF_NONE)
                && KeyCopy.copy(keys, key, other, false)
                && keys.rename(key, other, true)
                && keys.delete(other);
    }
}
