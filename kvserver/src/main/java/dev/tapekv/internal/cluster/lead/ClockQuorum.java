package dev.tapekv.internal.cluster.lead;

import dev.tapekv.internal.store.Store;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells a cluster's time that ran ahead from one member's clock that is behind. Were the time set back to such a clock,
 * the expiries that count from it would end as soon as another member led. Any thread may call.
 */
final class ClockQuorum {
    private record Verdict(long clusterMillis, boolean confirmed) {}

    private final LongSupplier clock;
    private final Supplier<List<Long>> membersClocks;
    private final Consumer<String> log;
    private final AtomicBoolean warned = new AtomicBoolean();

    private volatile @Nullable Verdict last;

    /** @param membersClocks asks every member, this one included, and gives 0 for one that does not say */
    ClockQuorum(LongSupplier clock, Supplier<List<Long>> membersClocks, Consumer<String> log) {
        this.clock = clock;
        this.membersClocks = membersClocks;
        this.log = log;
    }

    /**
     * Whether this time is far ahead of this member's clock, and a majority's clocks agree with that. Only the first call
     * for a time waits for their answers, so that a member that is silent does not hold up every write.
     */
    boolean confirmsAhead(long clusterMillis) {
        Verdict known = last;
        return (known != null && known.clusterMillis == clusterMillis) ? known.confirmed : reconsider(clusterMillis);
    }

    /** As {@link #confirmsAhead}, but asks afresh. */
    boolean reconsider(long clusterMillis) {
        if (!Store.isFarAhead(clusterMillis, clock.getAsLong())) {
            last = null;
            warned.set(false);
            return false;
        }
        List<Long> clocks = membersClocks.get();
        long own = clock.getAsLong();
        long agreeing = clocks.stream()
                .filter(other -> other > 0 && !Store.isFarAhead(Math.max(own, other), Math.min(own, other)))
                .count();
        boolean confirmed = agreeing > clocks.size() / 2;
        last = new Verdict(clusterMillis, confirmed);
        if (!confirmed && !warned.getAndSet(true)) {
            log.accept("this member's clock says " + Instant.ofEpochMilli(own) + ", far behind the cluster's time of "
                    + Instant.ofEpochMilli(clusterMillis) + ", and no majority confirms it; while this member leads,"
                    + " time stands still and no key expires");
        }
        return confirmed;
    }
}
