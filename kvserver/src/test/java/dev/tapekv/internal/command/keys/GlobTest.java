package dev.tapekv.internal.command.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class GlobTest {
    private static final long SEED = 20;

    @Test
    void classesAndEscapesAreReadAsRedisReadsThem() {
        List<String> texts = List.of("", "a", "b", "c", "-", "]", "^", "*", "\\", "ab");
        Map<String, List<String>> matches = Map.of(
                "", List.of(""),
                "[c-b]", List.of("b", "c"),
                "[^a-c*-^]", List.of(),
                "[a\\]]", List.of("a", "]"),
                "[ab", List.of("a", "b"),
                "[]", List.of(),
                "[a-]", List.of("a", "]", "^"),
                "\\*", List.of("*"),
                "\\", List.of("\\"),
                "a**", List.of("a", "ab"));
        matches.forEach((pattern, expected) -> assertThat(texts.stream().filter(text -> matches(pattern, text)))
                .as(pattern)
                .containsExactlyElementsOf(expected));
    }

    @Test
    void agreesWithRegularExpressionsOnPatternsLongerThanAWord() {
        Random random = new Random(SEED);
        int matched = 0;
        for (int round = 0; round < 2000; round++) {
            String text = random.ints(1 + random.nextInt(200), 0, 2)
                    .mapToObj(Integer::toString)
                    .collect(Collectors.joining());
            StringBuilder pattern = new StringBuilder(text);
            for (int edit = 0; edit < 4; edit++) {
                int start = random.nextInt(pattern.length());
                pattern.replace(
                        start,
                        start + 1 + random.nextInt(2),
                        List.of("*", "*", "?", "1").get(random.nextInt(4)));
            }
            boolean expected = text.matches(pattern.toString().replace("?", ".").replace("*", ".*"));
            assertThat(matches(pattern.toString(), text))
                    .as("seed %d: %s on %s", SEED, pattern, text)
                    .isEqualTo(expected);
            matched += expected ? 1 : 0;
        }
        assertThat(matched).isBetween(200, 1800);
    }

    @Test
    void aPatternThatWouldBacktrackForeverIsAnswered() {
        assertThat(matches("*a".repeat(2000) + "*b", "a".repeat(Limits.MAX_KEY_BYTES)))
                .isFalse();
        assertThatThrownBy(() -> matches("?".repeat(Glob.MAX_ELEMENTS + 1), "a"))
                .hasMessageContaining("limited to 4096");
    }

    private static boolean matches(String pattern, String text) {
        return new Glob(Slice.of(pattern)).matches(Slice.of(text));
    }
}
