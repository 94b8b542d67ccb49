package dev.tapekv.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Every kind of write, chosen by seed, and made both to a store and to a {@link HashMap} that it must agree with, in ranges too. */
final class RandomWrites {
    /** The model keeps the replica's state under a key that no write uses. */
    static final String REPLICA_KEY = "(replica)";

    private final Random random;
    private final int keyCount;
    private final int largeValueBytes;
    private final Entry entry = new Entry();
    private RandomParts parts;

    RandomWrites(Random random, int keyCount, int largeValueBytes) {
        this.random = random;
        this.keyCount = keyCount;
        this.largeValueBytes = largeValueBytes;
    }

    /** Some writes then go to other databases, and to collections. */
    RandomWrites withParts() {
        parts = new RandomParts(random);
        return this;
    }

    static Map<String, Stored> stateOf(Store store) {
        Map<String, Stored> state = Stores.contentsOf(store);
        try (WriteAccess access = store.write()) {
            RandomParts.addState(access, state);
            byte[] replica = access.replicaState();
            if (replica.length > 0) {
                state.put(REPLICA_KEY, new Stored(new String(replica, ISO_8859_1), 0, 0, ""));
            }
        }
        return state;
    }

    static Map<String, Stored> aliveAt(long nowMillis, Map<String, Stored> model) {
        Map<String, Stored> alive = new HashMap<>(model);
        alive.values().removeIf(stored -> stored.isExpiredAt(nowMillis));
        return alive;
    }

    /** A put by the store's own short way, which leaves the index for later. */
    void put(Store store, Map<String, Stored> model) {
        String key = key();
        String value = value();
        model.put(key, new Stored(value, store.put(Slice.of(key), Slice.of(value.getBytes(ISO_8859_1))), 0, ""));
    }

    /** One write, or one group. If this throws, {@code model} is to be discarded. */
    void write(WriteAccess access, Map<String, Stored> model) {
        write(access, model, 0);
    }

    private void write(WriteAccess access, Map<String, Stored> model, int depth) {
        if (parts != null && random.nextInt(4) == 0) {
            parts.write(access, model);
            return;
        }
        int choice = random.nextInt(1000);
        String key = key();
        if (choice % 7 == 0) {
            readRange(access, model, key, choice);
        }
        Stored current = read(access, model, key);
        if (choice < 600) {
            String value = value();
            long expiresAt = expiry(access);
            String type = random.nextInt(8) == 0 ? "text/x-" + random.nextInt(100) : "";
            long version = access.put(Slice.of(key), Slice.of(value.getBytes(ISO_8859_1)), expiresAt, Slice.of(type));
            model.put(key, new Stored(value, version, expiresAt, type));
        } else if (choice < 800) {
            agree(access.delete(Slice.of(key)), current != null, key);
            model.remove(key, current);
        } else if (choice < 860 && current != null) {
            String target = random.nextBoolean() ? key : key();
            long expiresAt = expiry(access);
            long version = access.putCopy(Slice.of(target), entry, expiresAt);
            model.put(target, new Stored(current.value(), version, expiresAt, current.mediaType()));
        } else if (choice == 860 || (depth > 0 && choice < 865)) {
            access.clear();
            model.keySet().retainAll(Set.of(REPLICA_KEY));
        } else if (choice < 880) {
            String state = "applied " + random.nextInt();
            access.putReplicaState(Slice.of(state));
            model.put(REPLICA_KEY, new Stored(state, 0, 0, ""));
        } else if (depth < 3) {
            group(access, model, depth);
        }
    }

    private void group(WriteAccess access, Map<String, Stored> model, int depth) {
        Map<String, Stored> before = new HashMap<>(model);
        access.begin();
        for (int i = random.nextInt(8); i > 0; i--) {
            write(access, model, depth + 1);
        }
        if (random.nextInt(3) == 0) {
            access.rollback();
            model.clear();
            model.putAll(before);
        } else {
            access.commit();
        }
    }

    private Stored read(ReadAccess access, Map<String, Stored> model, String key) {
        Stored expected = model.get(key);
        Stored found = access.get(Slice.of(key), entry) ? Stored.of(entry) : null;
        agree(found, expected == null || expected.isExpiredAt(access.now()) ? null : expected, key);
        return found;
    }

    /** From the key on, or up to it, in either direction. */
    private void readRange(ReadAccess access, Map<String, Stored> model, String key, int choice) {
        NavigableMap<String, Stored> alive = new TreeMap<>(aliveAt(access.now(), model));
        alive.keySet().removeIf(name -> name.startsWith("("));
        boolean upTo = choice % 2 == 0;
        boolean reverse = choice % 3 == 0;
        NavigableMap<String, Stored> expected = upTo ? alive.headMap(key, false) : alive.tailMap(key, true);
        Slice from = Slice.of(upTo ? "" : key);
        Slice to = upTo ? Slice.of(key) : null;
        List<Map.Entry<String, Stored>> found = new ArrayList<>();
        access.entries(
                from,
                to,
                reverse,
                choice % 50,
                entry,
                at -> found.add(Map.entry(at.key().toString(), Stored.of(at))));
        agree(found, List.copyOf((reverse ? expected.descendingMap() : expected).entrySet()), key);
        agree(access.count(from, to), (long) expected.size(), key);
    }

    private static void agree(Object found, Object expected, String key) {
        if (!Objects.equals(found, expected)) {
            throw new AssertionError("key '" + key + "' gave " + found + ", not " + expected);
        }
    }

    private String key() {
        int number = random.nextInt(keyCount);
        return number == 0 ? "" : "k".repeat(number % 40) + number;
    }

    private String value() {
        byte[] bytes = new byte[random.nextInt(random.nextInt(40) == 0 ? largeValueBytes : 200)];
        random.nextBytes(bytes);
        return new String(bytes, ISO_8859_1);
    }

    private long expiry(ReadAccess access) {
        return random.nextInt(5) == 0 ? access.now() + 1 + random.nextInt(500) : 0;
    }
}
