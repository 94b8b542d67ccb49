package dev.tapekv.internal.store.order;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.format.Slice;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The tree against a {@link TreeMap}, with changes that come through batches as the store's do. */
class KeyTreeTest {
    private static final long SEED = Long.getLong("seed", 1);

    @TempDir
    Path folder;

    enum Keys {
        RANDOM(60_000, random -> bytes(random, 0, 16, 256)),
        /** Zeros, and keys that are each other's starts, which heads alone cannot tell apart. */
        TWO_BYTE_VALUES(30_000, random -> bytes(random, 0, random.nextInt(22), 2)),
        LONG_PREFIXES(4_000, random -> bytes(random, 1 << random.nextInt(13), random.nextInt(6), 7)),
        LONG_TAILS(3_000, random -> bytes(random, 0, random.nextInt(1 << random.nextInt(13)), 3)),
        LONGEST(500, random -> switch (random.nextInt(3)) {
            case 0 -> bytes(random, Limits.MAX_KEY_BYTES - 3, 3, 9);
            case 1 -> bytes(random, 0, Limits.MAX_KEY_BYTES, 256);
            default -> bytes(random, 0, 3, 9);
        });

        final int count;

        @SuppressWarnings("ImmutableEnumChecker")
        final Function<Random, byte[]> next;

        Keys(int count, Function<Random, byte[]> next) {
            this.count = count;
            this.next = next;
        }
    }

    private static byte[] bytes(Random random, int sameBytes, int randomBytes, int values) {
        byte[] bytes = new byte[sameBytes + randomBytes];
        Arrays.fill(bytes, 0, sameBytes, (byte) 0x80);
        for (int i = sameBytes; i < bytes.length; i++) {
            bytes[i] = (byte) -random.nextInt(values);
        }
        return bytes;
    }

    @ParameterizedTest
    @EnumSource
    void agreesWithATreeMapWhileItGrowsAndEmpties(Keys keys) {
        System.out.println("KeyTreeTest seed " + SEED);
        Random random = new Random(SEED);
        NavigableMap<byte[], Long> model = new TreeMap<>(Arrays::compareUnsigned);
        try (TrailingTree trailing = new TrailingTree(new LocalDisk(folder), () -> {})) {
            for (int removePercent : new int[] {10, 50, 90, 20, 100, 100}) {
                for (int i = 0; i < keys.count; i++) {
                    byte[] key = keys.next.apply(random);
                    byte[] present = model.ceilingKey(random.nextInt(4) == 0 ? new byte[0] : key);
                    if (random.nextInt(100) < removePercent) {
                        key = present == null ? key : present;
                        model.remove(key);
                        trailing.remove(Slice.of(key));
                    } else {
                        key = present != null && random.nextInt(5) == 0 ? present : key;
                        long expiry = random.nextInt(4) == 0 ? 1 + random.nextInt(1000) : 0;
                        model.put(key, expiry);
                        trailing.put(Slice.of(key), expiry);
                    }
                    if (random.nextInt(keys.count / 4) == 0) {
                        trailing.shrink();
                        byte[] other = keys.next.apply(random);
                        check(trailing, model, key, other, random.nextInt(1 << random.nextInt(11)));
                        check(trailing, model, other, key, 0);
                    }
                }
                check(trailing, model, new byte[0], null, random.nextInt(4));
            }
            assertThat(model).isEmpty();
            assertThat(shrunkBytes(trailing)).isEqualTo(NodePages.FIRST_CHUNK_BYTES);
        }
    }

    private static void check(
            TrailingTree trailing, NavigableMap<byte[], Long> model, byte[] from, byte[] to, long now) {
        trailing.catchUp();
        assertThat(trailing.failure()).isNull();
        KeyTree tree = trailing.ifCurrent();
        List<byte[]> expected = model.tailMap(from, true).entrySet().stream()
                .takeWhile(entry -> to == null || Arrays.compareUnsigned(entry.getKey(), to) < 0)
                .filter(entry -> entry.getValue() == 0 || entry.getValue() > now)
                .map(Map.Entry::getKey)
                .toList();
        Slice end = to == null ? null : Slice.of(to);
        assertThat(TreeCursor.count(tree, Slice.of(from), end, now)).isEqualTo(expected.size());
        assertThat(tree.hasExpiredAt(now)).isEqualTo(model.values().stream().anyMatch(at -> at != 0 && at <= now));
        int size = expected.size();
        int[] skips = {0, 0, size / 3, size / 2, Math.max(0, size - 1), Math.max(0, size - 1), size, size};
        for (int i = 0; i < skips.length; i++) {
            boolean reverse = i % 2 == 1;
            TreeCursor cursor = TreeCursor.skipping(tree, Slice.of(from), end, reverse, skips[i], now);
            int shown = skips[i];
            int stop = skips[i] == 0 ? Integer.MAX_VALUE : shown + 100;
            for (byte[] key = {}; shown < stop && cursor.next(); shown++) {
                key = cursor.withRoomForKey(key, 0);
                byte[] wanted = expected.get(reverse ? expected.size() - 1 - shown : shown);
                if (!Arrays.equals(key, 0, cursor.copyKey(key, 0), wanted, 0, wanted.length)) {
                    throw new AssertionError("key " + shown + " of the range is wrong");
                }
            }
            assertThat(shown).isEqualTo(Math.min(stop, size));
        }
    }

    private static long shrunkBytes(TrailingTree trailing) {
        trailing.catchUp();
        while (trailing.shrink()) {
            assertThat(trailing.failure()).isNull();
        }
        return trailing.bytes();
    }

    @Test
    void takesUnder40BytesForA16ByteKeyAndShrinksAfterDeletes() {
        int count = 1_000_000;
        List<byte[]> kept = new ArrayList<>();
        try (TrailingTree trailing = new TrailingTree(new LocalDisk(folder), () -> {})) {
            Random random = new Random(SEED);
            byte[] key = new byte[16];
            for (int i = 0; i < count; i++) {
                random.nextBytes(key);
                trailing.put(Slice.of(key), 0);
            }
            long fullBytes = shrunkBytes(trailing);
            assertThat(fullBytes).isBetween(16L * count, 40L * count);
            random = new Random(SEED);
            for (int i = 0; i < count; i++) {
                random.nextBytes(key);
                if (i % 20 == 0) {
                    kept.add(key.clone());
                } else {
                    trailing.remove(Slice.of(key));
                }
            }
            assertThat(shrunkBytes(trailing)).isLessThan(fullBytes / 5);
            NavigableMap<byte[], Long> model = new TreeMap<>(Arrays::compareUnsigned);
            kept.forEach(each -> model.put(each, 0L));
            check(trailing, model, new byte[0], null, 0);
        }
    }
}
