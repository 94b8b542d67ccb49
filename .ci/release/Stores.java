import dev.tapekv.Codec;
import dev.tapekv.Codecs;
import dev.tapekv.KeyValueStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.structs.MaxBytes;
import dev.tapekv.structs.Struct;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Writes a store, and checks one. Arguments: {@code write FOLDER BATCHES}, which prints the number of each batch once
 * it is acknowledged; or {@code check FOLDER ACKNOWLEDGED}, which prints the contents.
 */
public final class Stores {
    record Order(String customer, List<String> lines, BigDecimal total, Instant placed) implements Serializable {}

    @Struct
    record Price(@MaxBytes(5) String mnemonic, long cents) {}

    private static final Order ORDER =
            new Order("Zoë", List.of("tea", "cups"), new BigDecimal("12.50"), Instant.ofEpochSecond(1_700_000_000, 5));
    private static final Price PRICE = new Price("BMW", 9950);
    private static final byte[] LAST = Checks.bytes("last");
    private static final byte[] LARGE = Checks.bytes("large".repeat(10_000));
    private static final int SLOTS = 1000;

    public static void main(String[] arguments) {
        try (EmbeddedStore store = EmbeddedStore.open(Path.of(arguments[1]))) {
            if (arguments[0].equals("write")) {
                write(store, Long.parseLong(arguments[2]));
            } else {
                check(store, Long.parseLong(arguments[2]));
            }
        }
    }

    /** The slots are overwritten again and again, so that the store compacts. */
    private static void write(KeyValueStore store, long batches) {
        writeObjects(store);
        store.put(LARGE, randomBytes(0, 3 << 20));
        for (long number = 1; number <= batches; number++) {
            store.batch()
                    .put(key("slot", number % SLOTS), slotValue(number))
                    .put(key("queue", number), Codecs.longs().encode(number), Duration.ofDays(1))
                    .delete(key("queue", number - SLOTS))
                    .put(LAST, Codecs.longs().encode(number))
                    .commit();
            System.out.println(number);
        }
    }

    private static void check(KeyValueStore store, long acknowledged) {
        long last = store.get(LAST, Codecs.longs());
        Checks.expect(true, last == acknowledged || last == acknowledged + 1, "batch " + last + " is the last");
        checkObjects(store);
        Checks.expect(true, Arrays.equals(randomBytes(0, 3 << 20), store.get(LARGE)), "the large value");
        for (long number = last - SLOTS + 1; number <= last; number++) {
            byte[] slot = store.get(key("slot", number % SLOTS));
            Checks.expect(true, Arrays.equals(slotValue(number), slot), "the slot of batch " + number);
            Checks.expect(number, store.get(key("queue", number), Codecs.longs()), "the queue");
        }
        Checks.expect((long) SLOTS, store.keys(Checks.bytes("queue")).count(), "the length of the queue");
        Checks.contents(store).forEach((key, item) -> System.out.println(key + " " + item));
    }

    static void writeObjects(KeyValueStore store) {
        store.map("json", Codecs.string(), Codecs.json(Order.class)).set("o", ORDER);
        store.map("fst", Codecs.string(), Codecs.fst(Order.class)).set("o", ORDER);
        store.map("struct", Codecs.string(), Codecs.struct(PriceStruct.TYPE)).set("o", PRICE);
        store.map("keys", Codecs.json(Order.class), Codecs.string()).set(ORDER, "found");
    }

    static void checkObjects(KeyValueStore store) {
        checkObject(store, "json", Codecs.json(Order.class), ORDER);
        checkObject(store, "fst", Codecs.fst(Order.class), ORDER);
        checkObject(store, "struct", Codecs.struct(PriceStruct.TYPE), PRICE);
        Checks.expect("found", store.map("keys", Codecs.json(Order.class), Codecs.string()).get(ORDER), "a JSON key");
    }

    private static <T> void checkObject(KeyValueStore store, String map, Codec<T> codec, T expected) {
        Checks.expect(expected, store.map(map, Codecs.string(), codec).get("o"), map);
    }

    private static byte[] key(String kind, long number) {
        return Checks.bytes(kind + number);
    }

    private static byte[] slotValue(long number) {
        return randomBytes(number, 4000);
    }

    private static byte[] randomBytes(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }
}
