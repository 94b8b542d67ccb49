package dev.tapekv.internal.metrics;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;

/** What the clients of one protocol have done. Any thread may record, and recording allocates nothing. */
public final class Traffic {
    private final String protocol;
    private final LongSupplier nanoClock;
    private final long originNanos;
    private final RecentLatencies latencies = new RecentLatencies();
    private final LatencyBuckets buckets = new LatencyBuckets();
    private final Lookups lookups = new Lookups();
    private final ErrorLog errorLog = new ErrorLog();
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong latencySumMicros = new AtomicLong();
    private final AtomicLong errors = new AtomicLong();
    private final AtomicLong openConnections = new AtomicLong();
    private final AtomicLong acceptedConnections = new AtomicLong();
    private final AtomicLong refusedConnections = new AtomicLong();

    Traffic(String protocol, LongSupplier nanoClock) {
        this.protocol = protocol;
        this.nanoClock = nanoClock;
        this.originNanos = nanoClock.getAsLong();
    }

    /**
     * Records requests that were read at {@code startNanos} (by {@link System#nanoTime}) and are answered now. One call
     * serves a whole pipeline.
     */
    public void answered(int count, long startNanos) {
        if (count == 0) {
            return;
        }
        long nowNanos = nanoClock.getAsLong();
        long latencyNanos = nowNanos - startNanos;
        requests.addAndGet(count);
        latencySumMicros.addAndGet(latencyNanos * count / 1000);
        latencies.record(nowNanos - originNanos, latencyNanos, count);
        buckets.record(latencyNanos, count);
    }

    /** Records that an answer was an error. A missing key or an unmet condition is none. */
    public void failed() {
        errors.incrementAndGet();
    }

    public ErrorLog errorLog() {
        return errorLog;
    }

    public Lookups lookups() {
        return lookups;
    }

    public void connectionOpened() {
        acceptedConnections.incrementAndGet();
        openConnections.incrementAndGet();
    }

    public void connectionClosed() {
        openConnections.decrementAndGet();
    }

    /** Records a connection that was turned away at a limit, and never counted as opened. */
    public void connectionRefused() {
        refusedConnections.incrementAndGet();
    }

    public long requests() {
        return requests.get();
    }

    public long requestsPerSecond() {
        return latencies.requestsInLastWholeSecond(nanoClock.getAsLong() - originNanos);
    }

    public long errors() {
        return errors.get();
    }

    public long openConnections() {
        return openConnections.get();
    }

    public long acceptedConnections() {
        return acceptedConnections.get();
    }

    public long refusedConnections() {
        return refusedConnections.get();
    }

    void describe(Report whole) {
        Report report = whole.labelled("protocol", protocol);
        report.counter("requests_total", "Requests answered.", requests());
        report.gauge("requests_per_second", "Requests answered in the last whole second.", requestsPerSecond());
        report.counter("errors_total", "Requests answered with an error.", errors());
        report.counter("keyspace_hits_total", "Reads of a key that was present.", lookups.hits());
        report.counter("keyspace_misses_total", "Reads of a key that was absent.", lookups.misses());
        report.gauge("connections", "Open connections.", openConnections());
        report.counter("connections_accepted_total", "Connections accepted.", acceptedConnections());
        report.counter("connections_refused_total", "Connections turned away at a limit.", refusedConnections());
        Histogram recent = latencies.window(nanoClock.getAsLong() - originNanos);
        String help = "Time from reading a request to answering it; quantiles are of the last "
                + RecentLatencies.WINDOW_SECONDS + " seconds.";
        report.summary("request_seconds", help, recent, latencySumMicros.get() / 1e6, requests());
        report.histogram(
                "request_duration_seconds",
                "Time from reading a request to answering it.",
                buckets,
                latencySumMicros.get() / 1e6);
    }
}
