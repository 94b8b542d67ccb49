package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedClockJumpTest {
    @Test
    void theJumpIsToldWithLoggingLeftAsItIs(@TempDir Path folder) {
        long aheadMillis = System.currentTimeMillis() + 365 * 86_400_000L;
        try (Store store = Store.open(folder, new StoreOptions().clock(() -> aheadMillis))) {
            store.put(Slice.of("key"), Slice.of("value"));
        }
        List<String> lines = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger(EmbeddedStore.class.getName());
        logger.setFilter(line -> !lines.add(line.getLevel() + " " + line.getMessage()));
        try {
            EmbeddedStore.open(folder).close();
        } finally {
            logger.setFilter(null);
        }
        assertThat(lines).singleElement().asString().startsWith("WARNING the clock has jumped back");
    }
}
