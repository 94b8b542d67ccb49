package dev.tapekv;

import static dev.tapekv.JdkValues.describe;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.JdkValues.Box;
import dev.tapekv.ReleasedBytes.Sample;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A codec gives back what it was given, or refuses to write it. */
class ExactValuesTest {
    private static final Class<?>[] OWN_CLASSES =
            JdkValues.awkward().stream().map(Object::getClass).toArray(Class<?>[]::new);

    record Declared(Date when, Locale locale, ZonedDateTime at, List<Date> more) implements Serializable {}

    @ParameterizedTest
    @ValueSource(strings = {"fst", "fory"})
    void aGraphCodecIsExactOrRefuses(String name) {
        Codec<Box> codec = graphCodec(name, Box.class);
        SoftAssertions softly = new SoftAssertions();
        for (Object value : JdkValues.ordinary()) {
            Object twice = new ArrayList<>(List.of(value, value));
            softly.assertThat(
                            describe(codec.decode(codec.encode(new Box(twice))).content()))
                    .isEqualTo(describe(twice));
        }
        JdkValues.awkward().forEach(value -> assertExactOrRefused(softly, codec, new Box(value)));
        softly.assertAll();
    }

    @Test
    @SuppressWarnings("unchecked")
    void jsonIsExactOrRefuses() {
        SoftAssertions softly = new SoftAssertions();
        Codec<Box> untyped = Codecs.json(Box.class);
        for (Object value : JdkValues.awkward()) {
            assertExactOrRefused(softly, (Codec<Object>) Codecs.json(JdkValues.declaredType(value)), value);
        }
        JdkValues.ordinary().stream()
                .filter(value -> !(value instanceof Map)) // Any map may come back as another that equals it.
                .forEach(value -> assertExactOrRefused(softly, untyped, new Box(value)));
        softly.assertAll();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fst", "fory"})
    void nanosecondsScriptsAndTheRepeatedHourAreKept(String name) {
        Declared value = new Declared(
                JdkValues.preciseTimestamp(),
                Locale.forLanguageTag("zh-Hant-TW"),
                JdkValues.repeatedHour(),
                List.of(JdkValues.preciseTimestamp()));
        Codec<Declared> codec = graphCodec(name, Declared.class);
        assertThat(value).isEqualTo(codec.decode(codec.encode(value)));
    }

    @Test
    void theReleasedBytesStillReadAndAreStillWritten() throws IOException {
        List<String> lines;
        try (InputStream in = getClass().getResourceAsStream("released-codecs.txt")) {
            lines = new String(in.readAllBytes(), UTF_8).lines().toList();
        }
        List<Sample> samples = ReleasedBytes.samples();
        assertThat(lines).hasSameSizeAs(samples);
        for (int i = 0; i < lines.size(); i++) {
            Sample sample = samples.get(i);
            byte[] stored = Base64.getDecoder().decode(lines.get(i).split(" ", 2)[1]);
            assertThat(describe(contentOf(sample.codec().decode(stored))))
                    .as(lines.get(i))
                    .isEqualTo(describe(sample.content()));
            assertThat(sample.codec().encode(sample.value())).as(lines.get(i)).isEqualTo(stored);
        }
    }

    @Test
    void threadsThatFirstUseFstTogetherAgree() throws Exception {
        Box value = new Box(List.of(new Box(1.5), Map.of("a", Locale.UK), JdkValues.preciseTimestamp()));
        byte[] expected = Codecs.fst(Box.class).encode(value);
        int threads = 16;
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            for (int round = 0; round < 30; round++) {
                Codec<Box> fresh = Codecs.fst(Box.class);
                CyclicBarrier together = new CyclicBarrier(threads);
                Callable<byte[]> firstUse = () -> {
                    together.await();
                    return fresh.encode(fresh.decode(expected));
                };
                for (Future<byte[]> result : pool.invokeAll(Collections.nCopies(threads, firstUse))) {
                    assertThat(result.get()).isEqualTo(expected);
                }
            }
        } finally {
            pool.shutdown();
        }
    }

    private static <T> Codec<T> graphCodec(String name, Class<T> type) {
        return name.equals("fst") ? Codecs.fst(type, OWN_CLASSES) : Codecs.fory(type, OWN_CLASSES);
    }

    private static <T> void assertExactOrRefused(SoftAssertions softly, Codec<T> codec, T value) {
        byte[] stored;
        try {
            stored = codec.encode(value);
        } catch (CodecException refused) {
            return;
        }
        softly.assertThat(describe(contentOf(codec.decode(stored)))).isEqualTo(describe(contentOf(value)));
    }

    private static Object contentOf(Object value) {
        return value instanceof Box box ? box.content() : value;
    }
}
