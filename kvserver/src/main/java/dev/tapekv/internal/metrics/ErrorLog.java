package dev.tapekv.internal.metrics;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tells the operator of errors that clients get again and again. A kind of error gets a line when it has come ten times
 * in a minute, and another with its total when that minute ends. Any thread may call, and none waits for the log.
 */
public final class ErrorLog {
    static final int REPEATS = 10;
    static final int MAX_KINDS = 16;

    private static final String OTHER_KINDS = "";
    private static final System.Logger LOG = System.getLogger(ErrorLog.class.getName());

    private static final class Tally {
        long count;
        String example = "";
    }

    private final Map<String, Tally> tallies = new LinkedHashMap<>();
    private final Executor inOneMinute;
    private final Consumer<String> log;

    ErrorLog() {
        this(
                CompletableFuture.delayedExecutor(1, MINUTES),
                line -> CompletableFuture.delayedExecutor(0, MINUTES).execute(() -> LOG.log(Level.WARNING, line)));
    }

    ErrorLog(Executor inOneMinute, Consumer<String> log) {
        this.inOneMinute = inOneMinute;
        this.log = log;
    }

    /** The example says what the error is and who got it. It is asked for only if it will be logged. */
    public synchronized void add(String kind, Supplier<String> example) {
        if (tallies.isEmpty()) {
            inOneMinute.execute(this::endMinute);
        }
        boolean fits = tallies.size() < MAX_KINDS || tallies.containsKey(kind);
        Tally tally = tallies.computeIfAbsent(fits ? kind : OTHER_KINDS, unused -> new Tally());
        if (++tally.count == REPEATS) {
            tally.example = (fits ? "like this: " : "of other kinds, such as: ") + example.get();
            log.accept("clients keep getting errors " + tally.example);
        }
    }

    private synchronized void endMinute() {
        for (Tally tally : tallies.values()) {
            if (tally.count > REPEATS) {
                log.accept("in one minute, clients got " + tally.count + " errors " + tally.example);
            }
        }
        tallies.clear();
    }
}
