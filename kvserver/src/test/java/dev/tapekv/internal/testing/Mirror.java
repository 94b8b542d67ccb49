package dev.tapekv.internal.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Change;
import dev.tapekv.StoreMap;
import dev.tapekv.Watch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A map that is rebuilt from a watch. It ends the watch if a change comes twice, or a key's changes out of order. */
public final class Mirror implements Consumer<Change<String, String>> {
    private static final String LAST_KEY = "~last";

    private final Map<String, String> entries = new ConcurrentHashMap<>();
    private final Map<String, Long> versions = new HashMap<>();
    private final Set<Long> seen = new HashSet<>();

    @Override
    public void accept(Change<String, String> change) {
        if (change.kind() == Change.Kind.CLEAR) {
            entries.clear();
            versions.clear();
            seen.clear();
            return;
        }
        Long before = versions.put(change.key(), change.version());
        if (!seen.add(change.version()) || (before != null && before > change.version())) {
            throw new AssertionError(change + " is out of order");
        }
        if (change.kind() == Change.Kind.PUT) {
            entries.put(change.key(), change.value());
        } else {
            entries.remove(change.key());
        }
    }

    public boolean hasKeyStartingWith(String prefix) {
        return entries.keySet().stream().anyMatch(key -> key.startsWith(prefix));
    }

    /** Call it once all other writes are over. Keys that start with "brief" may be expiring still, and are left out. */
    public void awaitEqualTo(StoreMap<String, String> map, Watch watch) {
        String marker = Long.toString(System.nanoTime());
        map.set(LAST_KEY, marker);
        CompletableFuture<Void> ended = watch.ended();
        Eventually.holds("the watch has the last write", () -> ended.isDone() || marker.equals(entries.get(LAST_KEY)));
        ended.getNow(null);
        assertThat(lasting(entries)).isEqualTo(lasting(map));
    }

    private static Map<String, String> lasting(Map<String, String> all) {
        Map<String, String> copy = new HashMap<>(all);
        copy.keySet().removeIf(key -> key.startsWith("brief"));
        return copy;
    }
}
