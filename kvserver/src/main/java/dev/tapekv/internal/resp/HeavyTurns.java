package dev.tapekv.internal.resp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;

/**
 * Rations the turns of connections that keep the actor busy. Together they get a millisecond between two looks at the sockets,
 * in order of arrival, so a client with small requests waits about that long however many of them there are.
 * A newcomer that has sent little is probably such a client, and passes the others.
 */
final class HeavyTurns {
    private static final long SHARE_NANOS = MILLISECONDS.toNanos(1);

    private final ArrayDeque<Connection> waiting = new ArrayDeque<>();
    private final ArrayDeque<Connection> newcomers = new ArrayDeque<>();
    private long spentNanos;

    /** Returns false if the connection has been queued instead. */
    boolean takeOrQueue(Connection connection) {
        if (waiting.isEmpty() && newcomers.isEmpty() && spentNanos < SHARE_NANOS) {
            take(connection);
            return true;
        }
        (connection.isSmallNewcomer() ? newcomers : waiting).add(connection);
        return false;
    }

    /** After each look at the sockets. Returns whether any are left waiting. */
    boolean serveWaiting() {
        while (!newcomers.isEmpty() && spentNanos < SHARE_NANOS) {
            take(newcomers.remove());
        }
        // At least one, whatever the newcomers have taken.
        for (boolean first = true; !waiting.isEmpty() && (first || spentNanos < SHARE_NANOS); first = false) {
            take(waiting.remove());
        }
        spentNanos = 0;
        return !waiting.isEmpty() || !newcomers.isEmpty();
    }

    private void take(Connection connection) {
        long startNanos = System.nanoTime();
        connection.takeHeavyTurn();
        spentNanos += System.nanoTime() - startNanos;
    }
}
