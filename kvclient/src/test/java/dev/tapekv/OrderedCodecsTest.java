package dev.tapekv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderedCodecsTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final Comparator<String> BY_CODE_POINT =
            Comparator.comparing(text -> text.codePoints().toArray(), Arrays::compare);

    enum Priority {
        HIGH,
        MEDIUM {},
        LOW
    }

    enum Extended {
        HIGH,
        MEDIUM,
        LOW,
        NONE
    }

    enum Reordered {
        LOW,
        HIGH
    }

    private record OrderKey(String customer, Instant placed, long id) {}

    record Path(String folder, String name) {}

    record Mixed(boolean flag, Priority priority, Path path, byte small, char letter, Integer boxed) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Blob(byte[] data, short part) {}

    record Task(Priority priority) {}

    record ExtendedTask(Extended priority) {}

    record ReorderedTask(Reordered priority) {}

    record Tagged(List<String> tags) {}

    record Chain(long id, Chain next) {}

    record Positive(int number) {
        Positive {
            if (number <= 0) {
                throw new IllegalArgumentException("not positive");
            }
        }
    }

    @Test
    void theStoredBytesNeverChange() {
        assertStored(OrderedCodecs.string(), "a\0\u00e9", "6100c3a9");
        assertStored(OrderedCodecs.bytes(), new byte[] {0, -1}, "00ff");
        assertStored(OrderedCodecs.longs(), -5L, "7ffffffffffffffb");
        assertStored(OrderedCodecs.ints(), 258, "80000102");
        assertStored(OrderedCodecs.shorts(), Short.MIN_VALUE, "0000");
        assertStored(OrderedCodecs.doubles(), 1.5, "bff8000000000000");
        assertStored(OrderedCodecs.doubles(), -0.0, "7fffffffffffffff");
        assertStored(OrderedCodecs.doubles(), Double.longBitsToDouble(-1), "fff8000000000000");
        assertStored(OrderedCodecs.floats(), -1.5f, "403fffff");
        assertStored(OrderedCodecs.instants(), Instant.ofEpochSecond(-1, 7), "7fffffffffffffff00000007");
        assertStored(OrderedCodecs.localDates(), LocalDate.of(1970, 1, 3), "8000000000000002");
        assertStored(OrderedCodecs.uuids(), new UUID(-1, 2), "ffffffffffffffff0000000000000002");
        assertStored(
                OrderedCodecs.record(OrderKey.class),
                new OrderKey("c42", Instant.ofEpochSecond(1), 7),
                "6334320001" + "800000000000000100000000" + "8000000000000007");
        assertStored(
                OrderedCodecs.record(Mixed.class),
                new Mixed(true, Priority.LOW, new Path("\0", ""), (byte) -1, 'A', 0),
                "01" + "00024c4f570001" + "00ff0001" + "0001" + "7f" + "0041" + "80000000");
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void bytesSortAsTheKeysDo(long seed) {
        Keys keys = new Keys(new Random(seed));
        assertOrdered(OrderedCodecs.string(), keys::text, BY_CODE_POINT);
        assertOrdered(OrderedCodecs.bytes(), keys::bytes, Arrays::compareUnsigned);
        assertOrdered(OrderedCodecs.longs(), keys::number, Long::compare);
        assertOrdered(OrderedCodecs.ints(), () -> (int) keys.number(), Integer::compare);
        assertOrdered(OrderedCodecs.shorts(), () -> (short) keys.number(), Short::compare);
        assertOrdered(OrderedCodecs.doubles(), keys::real, Double::compare);
        assertOrdered(OrderedCodecs.floats(), () -> (float) keys.real(), Float::compare);
        assertOrdered(OrderedCodecs.instants(), keys::instant, Instant::compareTo);
        assertOrdered(OrderedCodecs.localDates(), keys::date, LocalDate::compareTo);
        assertOrdered(
                OrderedCodecs.uuids(),
                () -> new UUID(keys.number(), keys.number()),
                Comparator.comparing(UUID::toString));
        assertOrdered(
                OrderedCodecs.record(OrderKey.class),
                () -> new OrderKey(keys.text(), keys.instant(), keys.number()),
                Comparator.comparing(OrderKey::customer, BY_CODE_POINT)
                        .thenComparing(OrderKey::placed)
                        .thenComparing(OrderKey::id));
        assertOrdered(
                OrderedCodecs.record(Blob.class),
                () -> new Blob(keys.bytes(), (short) keys.number()),
                Comparator.comparing(Blob::data, Arrays::compareUnsigned).thenComparing(Blob::part));
        assertOrdered(
                OrderedCodecs.record(Mixed.class),
                keys::mixed,
                Comparator.comparing(Mixed::flag)
                        .thenComparing(Mixed::priority)
                        .thenComparing(key -> key.path().folder(), BY_CODE_POINT)
                        .thenComparing(key -> key.path().name(), BY_CODE_POINT)
                        .thenComparing(Mixed::small)
                        .thenComparing(Mixed::letter)
                        .thenComparing(Mixed::boxed));
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void aPrefixMatchesExactlyTheKeysWithThoseComponents(long seed) {
        Keys keys = new Keys(new Random(seed));
        OrderedCodec<Path> codec = OrderedCodecs.record(Path.class);
        for (int i = 0; i < 5000; i++) {
            Path key = new Path(keys.text(), keys.text());
            Path wanted = new Path(keys.text(), keys.text());
            byte[] stored = codec.encode(key);
            assertThat(startsWith(stored, codec.prefix(wanted.folder())))
                    .isEqualTo(key.folder().equals(wanted.folder()));
            assertThat(startsWith(stored, codec.prefix(wanted.folder(), wanted.name())))
                    .isEqualTo(key.equals(wanted));
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void alteredBytesAreRefusedOrAreTheOnlyFormOfAnotherKey(long seed) {
        Random random = new Random(seed);
        Keys keys = new Keys(random);
        for (int i = 0; i < 500; i++) {
            assertOneForm(OrderedCodecs.record(Mixed.class), keys.mixed(), random);
            assertOneForm(OrderedCodecs.doubles(), keys.real(), random);
            assertOneForm(OrderedCodecs.instants(), keys.instant(), random);
            assertOneForm(OrderedCodecs.localDates(), keys.date(), random);
        }
    }

    @Test
    void prefixesOfPlainKeysAndOfLiterals() {
        assertThat(OrderedCodecs.string().prefix("c4")).isEqualTo(new byte[] {'c', '4'});
        assertThat(OrderedCodecs.bytes().prefix(new byte[] {0})).isEqualTo(new byte[] {0});
        assertThat(OrderedCodecs.string().prefix()).isEmpty();
        assertThat(OrderedCodecs.record(Path.class).prefix()).isEmpty();
        assertThat(OrderedCodecs.longs().prefix(42))
                .isEqualTo(OrderedCodecs.longs().encode(42L));
    }

    @Test
    void wrongPrefixesAreRefused() {
        OrderedCodec<Path> paths = OrderedCodecs.record(Path.class);
        assertThatThrownBy(() -> paths.prefix("a", 1))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("component 2 of the prefix must be of type String, not Integer");
        assertThatThrownBy(() -> paths.prefix("a", null)).hasMessageContaining("not null");
        assertThatThrownBy(() -> paths.prefix("a", "b", "c")).hasMessageContaining("has only 2");
        assertThatThrownBy(() -> OrderedCodecs.shorts().prefix(1 << 16)).hasMessageContaining("Short, not Integer");
        assertThatThrownBy(() -> OrderedCodecs.string().prefix(1)).hasMessageContaining("one String");
    }

    @Test
    void anEnumMayGrowAtItsEndButNeverReadsAsAnotherConstant() {
        byte[] stored = OrderedCodecs.record(Task.class).encode(new Task(Priority.HIGH));
        assertThat(OrderedCodecs.record(ExtendedTask.class).encode(new ExtendedTask(Extended.HIGH)))
                .isEqualTo(stored);
        assertThatThrownBy(() -> OrderedCodecs.record(ReorderedTask.class).decode(stored))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("HIGH had the ordinal 0");
    }

    @Test
    void whatCannotBeAKeyIsNamed() {
        OrderedCodec<Path> paths = OrderedCodecs.record(Path.class);
        assertThatThrownBy(() -> paths.encode(new Path("a", null))).hasMessageContaining("Path.name is null");
        assertThatThrownBy(() -> paths.encode(new Path("a", "\ud83d"))).hasMessageContaining("half a surrogate");
        assertThatThrownBy(() -> OrderedCodecs.record(Tagged.class))
                .hasMessageContaining("Tagged.tags is a java.util.List");
        assertThatThrownBy(() -> OrderedCodecs.record(Chain.class)).hasMessageContaining("contains itself");
        assertThatThrownBy(() -> OrderedCodecs.record(Positive.class).decode(new byte[4]))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("not positive");
    }

    private static <T> void assertStored(Codec<T> codec, T key, String hex) {
        assertThat(HEX.formatHex(codec.encode(key))).isEqualTo(hex);
        byte[] framed = HEX.parseHex("aa" + hex + "bb");
        assertThat(Objects.deepEquals(codec.decode(framed, 1, framed.length - 2), key))
                .isTrue();
    }

    private static <T> void assertOrdered(OrderedCodec<T> codec, Supplier<T> keys, Comparator<T> expected) {
        List<T> sample = Stream.generate(keys).limit(100).toList();
        for (T left : sample) {
            byte[] stored = codec.encode(left);
            assertThat(expected.compare(codec.decode(stored), left)).isZero();
            for (T right : sample) {
                int order = Integer.signum(expected.compare(left, right));
                if (order != Integer.signum(Arrays.compareUnsigned(stored, codec.encode(right)))
                        || order != Integer.signum(codec.comparator().compare(left, right))) {
                    throw new AssertionError("out of order: " + left + " and " + right);
                }
            }
        }
    }

    private static <T> void assertOneForm(Codec<T> codec, T key, Random random) {
        byte[] stored = codec.encode(key);
        byte[] altered = Arrays.copyOf(stored, stored.length + random.nextInt(-1, 2));
        altered[random.nextInt(altered.length)] = (byte) random.nextInt();
        T other;
        try {
            other = codec.decode(altered);
        } catch (CodecException refused) {
            return;
        }
        assertThat(codec.encode(other)).isEqualTo(altered);
    }

    private static boolean startsWith(byte[] bytes, byte[] prefix) {
        return bytes.length >= prefix.length && Arrays.equals(bytes, 0, prefix.length, prefix, 0, prefix.length);
    }

    /** Draws from few values and the edges of each type, so that ties and shared prefixes are common. */
    private record Keys(Random random) {
        @SafeVarargs
        private <T> T oneOf(T... choices) {
            return choices[random.nextInt(choices.length)];
        }

        String text() {
            StringBuilder text = new StringBuilder();
            for (int i = random.nextInt(4); i > 0; i--) {
                text.appendCodePoint(oneOf(0, 1, 0x61, 0xFF, 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x10FFFF));
            }
            return text.toString();
        }

        byte[] bytes() {
            byte[] bytes = new byte[random.nextInt(4)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = oneOf(0, 1, 127, 128, 255).byteValue();
            }
            return bytes;
        }

        long number() {
            return oneOf(
                    0L,
                    -1L,
                    Long.MIN_VALUE,
                    Long.MAX_VALUE,
                    random.nextLong() >> random.nextInt(64),
                    random.nextLong());
        }

        double real() {
            return oneOf(
                    0.0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, Double.longBitsToDouble(number()), random.nextGaussian());
        }

        Instant instant() {
            return oneOf(Instant.MIN, Instant.MAX, Instant.ofEpochSecond(random.nextInt(-2, 2), random.nextInt()));
        }

        LocalDate date() {
            return oneOf(LocalDate.MIN, LocalDate.MAX, LocalDate.ofEpochDay(random.nextInt() >> random.nextInt(32)));
        }

        Mixed mixed() {
            Path path = new Path(oneOf("", text()), oneOf("", text()));
            return new Mixed(
                    random.nextBoolean(), oneOf(Priority.values()), path, (byte) number(), (char) number(), (int)
                            number());
        }
    }
}
