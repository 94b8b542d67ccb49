import dev.tapekv.Batch;
import dev.tapekv.Codec;
import dev.tapekv.Codecs;
import dev.tapekv.Item;
import dev.tapekv.KeyValueStore;
import dev.tapekv.LimitExceededException;
import dev.tapekv.ProcedureException;
import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreMap;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.embedded.EmbeddedStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Uses each part of the API on an empty store. Arguments: {@code embedded FOLDER} or {@code remote URL}. */
public final class Client {
    private static final byte[] A = Checks.bytes("a");
    private static final byte[] B = Checks.bytes("b");

    public static void main(String[] arguments) {
        KeyValueStore store = arguments[0].equals("remote")
                ? RemoteStore.connect(arguments[1])
                : EmbeddedStore.builder(Path.of(arguments[1])).plugin(new Procedures()).open();
        try (store) {
            useBytes(store);
            useBatches(store);
            useMaps(store);
            useProcedures(store);
            if (store instanceof EmbeddedStore embedded) {
                useEmbedded(embedded);
            }
            store.map(Codecs.bytes(), Codecs.bytes()).clear();
            Checks.expect(0L, store.size(), "size after clear");
        }
        Checks.expectThrows(StoreClosedException.class, () -> store.get(A), "get after close");
    }

    private static void useBytes(KeyValueStore store) {
        store.put(A, B, Duration.ofHours(1));
        Checks.expect(true, store.getItem(A).expiresAt().isPresent(), "expiry");
        Checks.expect(true, store.persist(A) && store.getItem(A).expiresAt().isEmpty(), "persist");
        Checks.expect(true, store.expire(A, Duration.ofHours(1)), "expire");
        Checks.expect(false, store.compareAndSet(A, A, B), "compareAndSet with another value");
        Checks.expect(true, store.compareAndSet(A, B, A), "compareAndSet");
        Checks.expect("a", store.get(A, Codecs.string()), "get");
        Checks.expect(null, store.getAll(List.of(A, B)).get(1), "getAll");
        store.async().put(B, B).join();
        Checks.expect("b", Checks.text(store.async().get(B).join()), "asynchronous get");
        Checks.expect(true, store.delete(B) && !store.contains(B), "delete");
        Checks.expectThrows(LimitExceededException.class, () -> store.put(new byte[1 << 17], A), "a long key");
    }

    private static void useBatches(KeyValueStore store) {
        Item seen = store.getItem(A);
        Batch.Result refused = store.batch().put(B, B).requireAbsent(A).commit();
        Checks.expect(1, refused.failedStep(), "the failed step");
        Checks.expect(false, refused.applied() || store.contains(B), "a refused batch");
        Batch.Result applied = store.batch()
                .requireVersion(A, seen.version())
                .put(A, B)
                .put(B, A)
                .get(B)
                .commitAsync()
                .join();
        Checks.expect(List.of(true, false), List.of(applied.existed(1), applied.existed(2)), "existed");
        Checks.expect(true, applied.version(1) > seen.version(), "a newer version");
        Checks.expect("a", Checks.text(applied.item(3).value()), "a read in a batch");
    }

    private static void useMaps(KeyValueStore store) {
        Codec<Integer> ownCodec = new Codec<>() {
            @Override
            public byte[] encode(Integer number) {
                return Checks.bytes(number.toString());
            }

            @Override
            public Integer decode(byte[] bytes, int offset, int length) {
                return Integer.valueOf(Codecs.string().decode(bytes, offset, length));
            }
        };
        StoreMap<Integer, Long> squares = store.map("squares", ownCodec, Codecs.longs());
        Map<Integer, Long> expected = new HashMap<>();
        for (int number = 0; number < 3000; number++) { // Several pages of a scan.
            expected.put(number, (long) number * number);
        }
        squares.putAll(expected);
        Checks.expect(expected, new HashMap<>(squares), "iteration");
        Checks.expect(3000, squares.size(), "size");
        Checks.expect(3000L, store.keys(Checks.bytes("squares:")).count(), "keys");
        Checks.expect(5L, squares.merge(2, 1L, Long::sum), "merge");
        Checks.expect(Map.of(3, 9L), squares.getAll(List.of(3, -3)), "getAll");
        squares.clear();
        Checks.expect(true, squares.isEmpty() && store.contains(A), "clear");

        Stores.writeObjects(store);
        Stores.checkObjects(store);
    }

    private static void useProcedures(KeyValueStore store) {
        byte[] counter = Checks.bytes("counter");
        Checks.expect("1", Checks.text(store.call("count", counter)), "an atomic procedure");
        Checks.expectThrows(ProcedureException.class, () -> store.call("fail", counter), "a procedure that throws");
        store.call("copy", counter, B);
        try (Stream<byte[]> keys = store.matches("holding", Checks.bytes("1"))) {
            Checks.expect(Set.of("counter", "b"), keys.map(Checks::text).collect(Collectors.toSet()), "matches");
        }
    }

    private static void useEmbedded(EmbeddedStore store) {
        byte[][] values = new byte[2][8];
        int[] lengths = new int[2];
        store.readAll(new byte[][] {A, Checks.bytes("absent")}, values, lengths);
        Checks.expect(List.of(1, EmbeddedStore.ABSENT), List.of(lengths[0], lengths[1]), "readAll");
        Checks.expect(1, store.read(A, values[1]), "read");
        int port = store.publish(0, EmbeddedStore.NO_HTTP).port();
        try (RemoteStore remote = RemoteStore.connect("tapekv://127.0.0.1:" + port)) {
            Checks.expect(Checks.contents(store), Checks.contents(remote), "a published store");
        }
    }
}
