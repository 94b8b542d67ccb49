package dev.tapekv.bench.latency;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Recording;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.report.Latency;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;

/**
 * The load's JVM: one thread that spins, and allocates nothing while it measures. A request is timed from when it was
 * due. If every connection is busy then, its wait counts, so a stall shows in all the requests that it held up.
 */
public final class Generator {
    private static final long STALL_LIMIT_NANOS = 60_000_000_000L;

    private final Traffic traffic;
    private final Selector selector;
    private final BadClients crowd;
    private final SplittableRandom random;
    private final Queue<Connection> idle;
    private final Histogram latencies = Latency.newHistogram();
    private final Consumer<SelectionKey> onReadable = this::receive;
    private long sent;

    private Generator(Traffic traffic, Selector selector, BadClients crowd) throws IOException {
        this.traffic = traffic;
        this.crowd = crowd;
        this.selector = selector;
        random = new SplittableRandom(traffic.seed());
        idle = new ArrayDeque<>(traffic.connections());
        for (int count = 0; count < traffic.connections(); count++) {
            idle.add(new Connection(traffic.port(), traffic.mix().setValueBytes(), selector));
        }
    }

    public static void main(String[] arguments) {
        Worker.serve(Traffic.class, Generator::generate);
    }

    static Recording generate(Traffic traffic) throws IOException, InterruptedException {
        try (Selector selector = Selector.open();
                BadClients crowd = new BadClients(traffic.port(), traffic.badClients())) {
            try {
                Generator generator = new Generator(traffic, selector, crowd);
                System.gc();
                Thread.sleep(20); // Lets the server accept the connections.
                return generator.measure();
            } finally {
                for (SelectionKey key : selector.keys()) {
                    key.channel().close();
                }
            }
        }
    }

    private Recording measure() throws IOException {
        long start = System.nanoTime();
        boolean sending = true;
        while (sending || idle.size() < traffic.connections()) {
            sending = poll(start);
        }
        return Recording.of(latencies, System.nanoTime() - start);
    }

    /** Sends the next request if it is due, and takes the replies that have come. Returns whether there are more. */
    private boolean poll(long start) throws IOException {
        long elapsed = System.nanoTime() - start;
        BenchFailure.check(elapsed < traffic.nanos() + STALL_LIMIT_NANOS, "the server fell a minute behind");
        long due = traffic.perSecond() == 0 ? elapsed : (long) (sent * 1e9 / traffic.perSecond());
        boolean hasMore = due < traffic.nanos();
        if (hasMore && due <= elapsed && !idle.isEmpty()) {
            send(idle.remove(), start + due);
        }
        if (idle.size() < traffic.connections()) {
            selector.selectNow(onReadable);
        }
        crowd.step();
        return hasMore;
    }

    private void send(Connection connection, long dueNanos) throws IOException {
        Traffic.Mix mix = traffic.mix();
        if (random.nextInt(100) < mix.getPercent()) {
            connection.sendGet(random.nextInt(mix.loadedKeyCount()), dueNanos);
        } else {
            long offset = mix.setKeyCount() == 0 ? sent : random.nextInt(mix.setKeyCount());
            connection.sendSet(mix.firstSetKey() + offset, dueNanos);
        }
        sent++;
    }

    private void receive(SelectionKey key) {
        Connection connection = (Connection) key.attachment();
        try {
            if (connection.receive()) {
                latencies.recordValue(System.nanoTime() - connection.dueNanos());
                idle.add(connection);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
