package dev.tapekv.internal.cli.tool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.PrintStream;
import java.util.Locale;

/** A line on a terminal that rewrites itself, and is erased at the end. A log or a pipe gets nothing. */
public final class Progress implements AutoCloseable {
    static final long NO_TOTAL = 0;

    private static final long INTERVAL_NANOS = MILLISECONDS.toNanos(200);

    private final PrintStream err;
    private final boolean shown;
    private final String activity;
    private long nextNanos = System.nanoTime();
    private int width;

    public Progress(Stdio stdio, boolean wanted, String activity) {
        this.err = stdio.err();
        this.shown = wanted && stdio.errIsTerminal();
        this.activity = activity;
    }

    /** Shows {@code count} of the unit, and how much of {@code total} is {@code done}. */
    public void update(long count, String unit, long done, long total) {
        if (shown && System.nanoTime() - nextNanos >= 0) {
            nextNanos = System.nanoTime() + INTERVAL_NANOS;
            String share = total == NO_TOTAL ? "" : " (" + Math.min(100, 100 * done / total) + "%)";
            rewrite(String.format(Locale.ROOT, "%s: %,d %s%s", activity, count, unit, share));
        }
    }

    @Override
    public void close() {
        if (width > 0) {
            rewrite("");
        }
    }

    private void rewrite(String line) {
        err.print(line + " ".repeat(Math.max(0, width - line.length())) + "\r");
        err.flush();
        width = line.length();
    }
}
