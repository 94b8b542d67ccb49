package dev.tapekv.internal.resp;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.memory.MemoryBudget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A listener's open connections, and the rules for closing those that hold the others up. */
final class RespConnections {
    private static final long MAX_RESPONSE_DELAY_NANOS = MICROSECONDS.toNanos(200);

    private static final String EVICTED = "LIMIT closed to free memory, since the budget of all connections is spent";

    final HeavyTurns heavyTurns = new HeavyTurns();

    private final ServerContext context;
    private final long stallTimeoutNanos;
    private final List<Connection> open = new ArrayList<>();
    private final ArrayDeque<Connection> awaitingForce = new ArrayDeque<>();
    private final ArrayDeque<Connection> awaitingResponse = new ArrayDeque<>();
    private long oldestResponseNanos;
    private long lastSweepNanos = System.nanoTime();

    RespConnections(ServerContext context, long stallTimeoutNanos) {
        this.context = context;
        this.stallTimeoutNanos = stallTimeoutNanos;
    }

    int count() {
        return open.size();
    }

    void add(Connection connection) {
        connection.slot = open.size();
        open.add(connection);
        context.sessions().add(connection.session());
        context.metrics().tcp().connectionOpened();
    }

    void remove(Connection connection) {
        Connection last = open.remove(open.size() - 1);
        if (last != connection) {
            last.slot = connection.slot;
            open.set(last.slot, last);
        }
        context.sessions().remove(connection.session());
        context.metrics().tcp().connectionClosed();
    }

    void awaitForce(Connection connection) {
        awaitingForce.add(connection);
    }

    /**
     * Sends the replies of several connections together. Waking a client's thread costs the sender as much as a
     * dozen pipelined requests, and a thread that has many connections then wakes once for all of them.
     */
    void respondSoon(Connection connection, long turnNanos) {
        if (awaitingResponse.isEmpty()) {
            oldestResponseNanos = turnNanos;
        }
        awaitingResponse.add(connection);
        if (turnNanos - oldestResponseNanos >= MAX_RESPONSE_DELAY_NANOS) {
            respond();
        }
    }

    private void respond() {
        while (!awaitingResponse.isEmpty()) {
            awaitingResponse.remove().respond();
        }
    }

    /** Returns whether there is work for the next turn of the loop. */
    boolean afterTurn() {
        respond();
        boolean hasMore = heavyTurns.serveWaiting();
        for (int left = awaitingForce.size(); left > 0; left--) {
            awaitingForce.remove().checkForce();
        }
        long nowNanos = System.nanoTime();
        if (nowNanos - lastSweepNanos >= MemoryBudget.STALL_CHECK_NANOS) {
            lastSweepNanos = nowNanos;
            sweep(nowNanos);
        }
        return hasMore;
    }

    /** Closes the largest holder that has stalled; returns false if there is none. */
    boolean evictStalled(ConnectionQuota spared) {
        return evict(spared, MemoryBudget.STALLED_NANOS);
    }

    boolean evictLargest(ConnectionQuota spared) {
        return evict(spared, 0);
    }

    void closeAll() {
        while (!open.isEmpty()) {
            open.get(open.size() - 1).close();
        }
    }

    private void sweep(long nowNanos) {
        for (int i = open.size() - 1; i >= 0; i--) {
            Connection connection = open.get(i);
            long stalledNanos = connection.stalledNanos(nowNanos);
            if (stalledNanos > stallTimeoutNanos) {
                connection.abort("ERR timeout: the client has stalled, or has not authenticated");
            } else if (context.budget().mustGiveWay(connection.quota().heldBytes(), stalledNanos)) {
                connection.abort(EVICTED);
            }
        }
    }

    private boolean evict(ConnectionQuota spared, long minStalledNanos) {
        long nowNanos = System.nanoTime();
        Connection victim = null;
        long victimBytes = 0;
        for (Connection connection : open) {
            ConnectionQuota quota = connection.quota();
            if (quota != spared
                    && quota.heldBytes() > victimBytes
                    && connection.stalledNanos(nowNanos) >= minStalledNanos) {
                victim = connection;
                victimBytes = quota.heldBytes();
            }
        }
        if (victim != null) {
            victim.abort(EVICTED);
        }
        return victim != null;
    }
}
