package dev.tapekv.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class ErrorLogTest {
    private final Queue<Runnable> minutes = new ArrayDeque<>();
    private final List<String> lines = new ArrayList<>();
    private final ErrorLog log = new ErrorLog(minutes::add, lines::add);

    @Test
    void aFloodGetsTwoLinesAMinuteAndAStrayErrorNone() {
        log.add("stray", () -> "stray");
        for (int i = 0; i < 50_000; i++) {
            log.add("flood", () -> "flood");
        }
        minutes.remove().run();
        assertThat(lines)
                .containsExactly(
                        "clients keep getting errors like this: flood",
                        "in one minute, clients got 50000 errors like this: flood");
        assertThat(minutes).isEmpty();
    }

    @Test
    void kindsWithoutEndShareALine() {
        for (int i = 0; i < 10_000; i++) {
            log.add("kind " + i / 20, () -> "example");
        }
        minutes.remove().run();
        assertThat(lines).hasSize(2 * (ErrorLog.MAX_KINDS + 1));
    }
}
