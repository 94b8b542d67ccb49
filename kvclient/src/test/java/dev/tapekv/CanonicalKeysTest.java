package dev.tapekv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.internal.keys.KeyEncoder;
import java.io.Serializable;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings({"JdkObsolete", "NonApiType"})
class CanonicalKeysTest {
    record Route(String from, String to) implements Serializable {}

    record Query(
            Route out,
            Route back,
            UUID user,
            UUID owner,
            List<String> path,
            Set<Route> via,
            Map<String, Tags> tags,
            double weight)
            implements Serializable {}

    @SuppressWarnings("serial")
    static final class Tags implements Serializable {
        Set<String> names = Set.of();

        @Override
        public boolean equals(Object other) {
            return other instanceof Tags tags && names.equals(tags.names);
        }

        @Override
        public int hashCode() {
            return names.hashCode();
        }
    }

    record Sorted(List<TreeSet<String>> groups) implements Serializable {}

    record Copied(Set<String> names, Map<String, Route> routes, List<Set<String>> groups) implements Serializable {
        Copied {
            names = Set.copyOf(names);
            routes = Map.copyOf(routes);
            groups = groups.stream().map(Set::copyOf).toList();
        }
    }

    record Pair<A, B>(A first, B second) implements Serializable {}

    @ParameterizedTest(name = "{0}, seed 1")
    @ValueSource(strings = {"json", "fst", "fory"})
    void equalKeysHaveEqualBytes(String name) {
        Codec<Query> codec = codec(name, Query.class);
        Random random = new Random(1);
        Query first = sameQuery(random);
        byte[] expected = newKey(codec, first);
        Set<String> formsAsGiven = new HashSet<>();
        for (int i = 0; i < 100; i++) {
            Query equal = sameQuery(random);
            formsAsGiven.add(Arrays.toString(codec.encode(equal)));
            assertThat(newKey(codec, equal)).isEqualTo(expected);
        }
        assertThat(formsAsGiven).hasSizeGreaterThan(1);
        assertThat(codec.decode(expected)).isEqualTo(first);
        assertThat(newKey(codec, codec.decode(expected))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "fst", "fory"})
    void aKeyThatIsStoredAsItWasGivenKeepsThoseBytes(String name) {
        Codec<Query> codec = codec(name, Query.class);
        Query key = sameQuery(new Random(2));
        byte[] stored = codec.encode(key);
        assertThat(newKey(codec, key)).isNotEqualTo(stored);
        assertThat(encoder(codec).encodeKey(key, bytes -> Arrays.equals(bytes, stored)))
                .isEqualTo(stored);
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "fst", "fory"})
    void usualKeysKeepTheirBytesAndTheirTypes(String name) {
        Codec<Route> routes = codec(name, Route.class);
        Route route = new Route("a", "b");
        assertThat(encoder(routes).encodeKey(route, bytes -> {
                    throw new AssertionError("the store was asked");
                }))
                .isEqualTo(routes.encode(route));
        assertThat(newKey(routes, new Route("a", fresh("a")))).isEqualTo(routes.encode(new Route("a", "a")));

        Codec<Sorted> sorted = codec(name, Sorted.class);
        Sorted key = new Sorted(List.of(new TreeSet<>(Set.of("a", "b"))));
        assertThat(sorted.decode(newKey(sorted, key)).groups().get(0).first()).isEqualTo("a");
    }

    @Test
    void theCanonicalOrderNeverChanges() {
        Tags tags = new Tags();
        tags.names = Set.of("b", "aa", "a", "B", "");
        assertThat(newKey(Codecs.json(Tags.class), tags))
                .asString(UTF_8)
                .isEqualTo("{\"names\":[\"\",\"B\",\"a\",\"aa\",\"b\"]}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"json", "fst", "fory"})
    void whatAConstructorCopiesIsWrittenInOrder(String name) {
        List<String> words = IntStream.range(100, 136)
                .mapToObj(n -> n * 7 + "~word")
                .sorted()
                .toList();
        Route route = new Route("a", "b");
        Copied key = new Copied(
                Set.copyOf(words.subList(0, 12)),
                words.subList(12, 24).stream().collect(toMap(word -> word, word -> route)),
                List.of(Set.copyOf(words.subList(24, 36))));
        Codec<Copied> codec = codec(name, Copied.class);

        byte[] stored = newKey(codec, key);

        assertThat(new String(stored, ISO_8859_1)).contains(words);
        assertThat(words.stream().map(new String(stored, ISO_8859_1)::indexOf))
                .satisfies(at -> assertThat(List.copyOf(at.subList(0, 12))).isSorted())
                .satisfies(at -> assertThat(List.copyOf(at.subList(12, 24))).isSorted())
                .satisfies(at -> assertThat(List.copyOf(at.subList(24, 36))).isSorted());
        assertThat(codec.decode(stored)).isEqualTo(key);
        assertThat(newKey(codec, codec.decode(stored))).isEqualTo(stored);
        assertThat(encoder(codec).encodeKey(key, bytes -> true)).isEqualTo(codec.encode(key));
    }

    @ParameterizedTest
    @ValueSource(strings = {"fst", "fory"})
    @SuppressWarnings({"rawtypes", "unchecked"})
    void thePartsOfAGenericKeyHaveOneFormAndKeepATypeThatItMayName(String name) {
        Codec<Pair> codec = codec(name, Pair.class);
        byte[] expected = newKey(codec, new Pair<>(List.of("a"), Set.of("b", "c")));

        assertThat(newKey(codec, new Pair<>(new ArrayList<>(List.of("a")), new LinkedHashSet<>(List.of("c", "b")))))
                .isEqualTo(expected);
        assertThat(newKey(codec, new Pair<>(Arrays.asList("a"), new HashSet<>(List.of("c", "b")))))
                .isEqualTo(expected);
        Pair<List<?>, ?> read = codec.decode(newKey(codec, new Pair<>(List.of(new TreeSet<>(Set.of("a"))), 1)));
        assertThat(read.first().get(0)).isInstanceOf(TreeSet.class);
    }

    @Test
    void anEnumKeyDoesNotDependOnWhatForyHasRead() {
        byte[] writtenFirst = Codecs.fory(DayOfWeek.class).encode(DayOfWeek.MONDAY);
        Codec<DayOfWeek> codec = Codecs.fory(DayOfWeek.class);
        codec.decode(writtenFirst);
        assertThat(newKey(codec, DayOfWeek.MONDAY)).isEqualTo(writtenFirst);

        byte[] releasedAfterReading = HexFormat.of()
                .parseHex(
                        "00001a002cc0af5ee2e3200c5104192415069606980f11b460443a234340b0140526340c2014150019241506a68610226ce80c502e020850184d4f4e444159");
        byte[] found = encoder(codec).encodeKey(DayOfWeek.MONDAY, bytes -> !Arrays.equals(bytes, writtenFirst));
        assertThat(found).isNotEqualTo(writtenFirst);
        assertThat(codec.decode(found)).isEqualTo(DayOfWeek.MONDAY);
        if (Runtime.version().feature() == 17) { // That form lists the fields of Enum, which later Javas add to.
            assertThat(found).isEqualTo(releasedAfterReading);
        }
    }

    @Test
    void aKeyThatJsonWouldChangeIsRefusedUnlessItIsStored() {
        Codec<Object> codec = Codecs.json(Object.class);
        assertThatThrownBy(() -> newKey(codec, 5L)).hasMessageContaining("would read back as java.lang.Integer");
        assertThat(encoder(codec).encodeKey(5L, bytes -> true)).asString(UTF_8).isEqualTo("5");
    }

    /** The same key each time, in another form. */
    private static Query sameQuery(Random random) {
        Route out = new Route("a", random.nextBoolean() ? "a" : fresh("a"));
        UUID user = new UUID(1, 2);
        List<Route> via = new ArrayList<>(List.of(out, new Route("a", "b"), new Route(fresh("c"), "c")));
        List<String> names = new ArrayList<>(List.of("a", "b", "c"));
        Collections.shuffle(via, random);
        Collections.shuffle(names, random);
        Map<String, Tags> tags = random.nextBoolean() ? new LinkedHashMap<>() : new HashMap<>();
        for (String name : names) {
            tags.computeIfAbsent(name, absent -> new Tags()).names = new LinkedHashSet<>(names);
        }
        return new Query(
                out,
                random.nextBoolean() ? out : new Route("a", "a"),
                user,
                random.nextBoolean() ? user : new UUID(1, 2),
                random.nextBoolean() ? List.of("a", "b") : new LinkedList<>(List.of(fresh("a"), "b")),
                random.nextBoolean() ? Set.copyOf(via) : new LinkedHashSet<>(via),
                tags,
                random.nextBoolean() ? Double.NaN : Double.longBitsToDouble(-1));
    }

    private static String fresh(String text) {
        return new String(text.toCharArray());
    }

    private static <T> Codec<T> codec(String name, Class<T> type) {
        return switch (name) {
            case "json" -> Codecs.json(type);
            case "fst" -> Codecs.fst(type);
            default -> Codecs.fory(type);
        };
    }

    private static <T> byte[] newKey(Codec<T> codec, T key) {
        return encoder(codec).encodeKey(key, bytes -> false);
    }

    @SuppressWarnings("unchecked")
    private static <T> KeyEncoder<T> encoder(Codec<T> codec) {
        return (KeyEncoder<T>) codec;
    }
}
