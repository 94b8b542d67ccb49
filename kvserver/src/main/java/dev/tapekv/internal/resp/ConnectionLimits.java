package dev.tapekv.internal.resp;

import java.time.Duration;

/**
 * What clients are allowed.
 *
 * @param stallTimeout how long a client may keep the server waiting in mid-request, with unread replies, or for its
 *     password; one that is merely idle is never closed
 */
public record ConnectionLimits(int maxConnections, Duration stallTimeout) {
    public static final ConnectionLimits DEFAULT = new ConnectionLimits(10_000, Duration.ofSeconds(60));
}
