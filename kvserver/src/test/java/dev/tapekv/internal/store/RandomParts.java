package dev.tapekv.internal.store;

import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;

/** The {@link RandomWrites} that need format 2: strings in other databases, and collections with parts. */
final class RandomParts {
    private static final int STRINGS = 1;
    private static final int COLLECTIONS = 2;
    private static final int KEYS = 6;
    private static final int PARTS = 4;

    private final Random random;
    private final Entry entry = new Entry();

    RandomParts(Random random) {
        this.random = random;
    }

    /** The model keeps these keys under names that start with a bracket. */
    private static String nameOf(int space, int number) {
        return "(" + space + ")" + number;
    }

    private static Slice keyOf(int space, int number) {
        return Slice.of("k" + number).inSpace(space);
    }

    static void addState(ReadAccess access, Map<String, Stored> state) {
        Entry entry = new Entry();
        for (int space = STRINGS; space <= COLLECTIONS; space++) {
            for (int number = 0; number < KEYS && access.size(space) > 0; number++) {
                if (access.get(keyOf(space, number), entry)) {
                    state.put(nameOf(space, number), space == STRINGS ? Stored.of(entry) : collection(access, entry));
                }
            }
        }
    }

    /** Its value is that of all its parts. */
    private static Stored collection(ReadAccess access, Entry header) {
        StringJoiner parts = new StringJoiner(",");
        Entry part = new Entry();
        for (int i = 0; i < PARTS; i++) {
            boolean present =
                    access.get(new PartKey().of(header.partsId()).addByte(i).slice(), part);
            parts.add(present ? part.value().toString() : "");
        }
        return new Stored(parts.toString(), header.version(), header.expiresAtMillis(), "");
    }

    void write(WriteAccess access, Map<String, Stored> model) {
        int space = STRINGS + random.nextInt(2);
        int number = random.nextInt(KEYS);
        Slice key = keyOf(space, number);
        String name = nameOf(space, number);
        long expiresAt = random.nextInt(6) == 0 ? access.now() + 1 + random.nextInt(500) : 0;
        String value = random.nextInt() + "v".repeat(random.nextInt(100));
        int choice = random.nextInt(20);
        if (choice == 0) {
            access.clear(space);
            model.keySet().removeIf(each -> each.startsWith("(" + space));
        } else if (choice < 4) {
            if (access.delete(key)) {
                model.remove(name);
            }
        } else if (space == STRINGS) {
            model.put(name, new Stored(value, access.put(key, Slice.of(value), expiresAt, null), expiresAt, ""));
        } else {
            model.put(name, changePart(access, key, model.get(name), choice < 8 ? "" : value, expiresAt));
        }
    }

    private Stored changePart(WriteAccess access, Slice key, Stored before, String value, long expiresAt) {
        access.begin();
        boolean exists = access.get(key, entry);
        long id = exists ? entry.partsId() : access.newParts(key);
        String[] parts = (exists ? before.value() : ",".repeat(PARTS - 1)).split(",", -1);
        int index = random.nextInt(PARTS);
        parts[index] = value;
        Slice part = new PartKey().of(id).addByte(index).slice();
        if (value.isEmpty()) {
            access.delete(part);
        } else {
            access.put(part, Slice.of(value));
        }
        long version = access.putHeader(key, ValueType.HASH, id, Slice.of("header"), expiresAt);
        access.commit();
        return new Stored(String.join(",", parts), version, expiresAt, "");
    }
}
