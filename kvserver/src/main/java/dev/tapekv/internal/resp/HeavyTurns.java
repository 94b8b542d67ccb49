package dev.tapekv.internal.resp;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;

/**
 * Rations the turns of connections that keep the actor busy. Together they get a millisecond between two looks at the sockets,
 * in order of arrival, so a client with small requests waits about that long however many of them there are.
 */
final class HeavyTurns {
    private static final long SHARE_NANOS = MILLISECONDS.toNanos(1);

    private final ArrayDeque<Connection> waiting = new ArrayDeque<>();
    private long spentNanos;

    /** Returns false if the connection has been queued instead. */
    boolean takeOrQueue(Connection connection) {
        if (waiting.isEmpty() && spentNanos < SHARE_NANOS) {
            take(connection);
            return true;
        }
        waiting.add(connection);
        return false;
    }

    /** After each look at the sockets. Returns whether any are left waiting. */
    boolean serveWaiting() {
        while (!waiting.isEmpty() && spentNanos < SHARE_NANOS) {
            take(waiting.remove());
        }
        spentNanos = 0;
        return !waiting.isEmpty();
    }

    private void take(Connection connection) {
        long startNanos = System.nanoTime();
        connection.takeHeavyTurn();
        spentNanos += System.nanoTime() - startNanos;
    }
}
