package dev.tapekv.internal.command;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.protocol.Request;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest commands that took long. Only the actor may use it. */
public final class SlowLog {
    private static final int MAX_ARGUMENTS = 32;
    private static final int MAX_ARGUMENT_BYTES = 128;

    /** With the limits above, about 6 MiB. */
    private static final int MAX_LENGTH = 1024;

    /** Whoever asks for less than this wants to see quick commands too, so each is timed alone. */
    private static final long FINE_THRESHOLD_MICROS = 1000;

    /** Each char of the arguments is one byte. */
    public record Item(
            long id, long epochSeconds, long micros, List<String> arguments, String address, String clientName) {}

    private final Deque<Item> items = new ArrayDeque<>();
    private long thresholdMicros = 10_000;
    private int maxLength = 128;
    private long nextId;

    SlowLog(Settings settings) {
        settings.add(
                "slowlog-log-slower-than",
                () -> Long.toString(thresholdMicros),
                text -> thresholdMicros = Settings.parseNumber(text, -1, Long.MAX_VALUE));
        settings.add("slowlog-max-len", () -> Integer.toString(maxLength), text -> {
            maxLength = (int) Settings.parseNumber(text, 0, MAX_LENGTH);
            trim();
        });
    }

    public boolean wantsEachTimed() {
        return thresholdMicros >= 0 && thresholdMicros < FINE_THRESHOLD_MICROS;
    }

    /** The time is that of the request and of {@code others} that followed it. */
    public void offer(Session session, Request request, int others, long nanos) {
        if (thresholdMicros < 0 || nanos < MICROSECONDS.toNanos(thresholdMicros)) {
            return;
        }
        List<String> arguments = ShownArguments.of(request, MAX_ARGUMENTS, MAX_ARGUMENT_BYTES);
        if (others > 0) {
            arguments.add("... (timed together with the next " + others + " of its pipeline)");
        }
        items.addFirst(new Item(
                nextId++,
                Instant.now().getEpochSecond(),
                NANOSECONDS.toMicros(nanos),
                arguments,
                session.channel().remoteAddress(),
                session.name()));
        trim();
    }

    /** The newest first. */
    public List<Item> latest(long count) {
        return items.stream().limit(count).toList();
    }

    public int size() {
        return items.size();
    }

    public void clear() {
        items.clear();
    }

    private void trim() {
        while (items.size() > maxLength) {
            items.removeLast();
        }
    }
}
