package dev.tapekv.internal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.map.MapKeyPrefix;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the named maps from their keys, since nothing else records them. It leaps over the keys of each that it finds. */
final class MapNames {
    private static final int FIRST_PAGE_KEYS = 16;
    private static final int MAX_PAGE_KEYS = 4096;

    private MapNames() {}

    static List<String> of(ByteStore store) {
        Set<String> names = new TreeSet<>();
        KeyRange rest = KeyRange.all();
        int limit = FIRST_PAGE_KEYS;
        while (rest != null) {
            RangePage page = store.page(new RangeQuery(rest, limit, Content.KEYS));
            byte[] prefix = null;
            for (Row row : page.rows()) {
                prefix = prefixOf(row.key());
                if (prefix != null) {
                    addIfText(prefix, names);
                }
            }
            rest = page.rest(rest);
            limit = Math.min(2 * limit, MAX_PAGE_KEYS);
            if (rest != null && prefix != null) {
                rest = KeyRange.atLeast(
                        Objects.requireNonNull(KeyRange.startingWith(prefix).to()));
                limit = FIRST_PAGE_KEYS;
            }
        }
        return List.copyOf(names);
    }

    /** The key up to and with its first colon, or null if it has none. */
    private static byte @Nullable [] prefixOf(byte[] key) {
        for (int i = 0; i < key.length; i++) {
            if (key[i] == MapKeyPrefix.SEPARATOR) {
                return Arrays.copyOf(key, i + 1);
            }
        }
        return null;
    }

    private static void addIfText(byte[] prefix, Set<String> names) {
        byte[] bytes = Arrays.copyOf(prefix, prefix.length - 1);
        String name = new String(bytes, UTF_8);
        if (!name.isEmpty() && Arrays.equals(name.getBytes(UTF_8), bytes)) {
            names.add(name);
        }
    }
}
