package dev.tapekv.internal.http.exchange;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.metrics.Traffic;
import io.undertow.server.AbstractServerConnection;
import io.undertow.server.HttpServerExchange;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.xnio.IoUtils;
import org.xnio.StreamConnection;
import org.xnio.XnioExecutor;
import org.xnio.conduits.StreamSinkConduit;

/**
 * One client's account: the memory that it holds, and whether it still moves. Only its IO thread may use it, except
 * where a method says otherwise.
 */
public final class HttpConnection {
    /** Room for the longest key with every byte percent-encoded, and for headers. */
    public static final int MAX_HEAD_BYTES = 3 * Limits.MAX_KEY_BYTES + (16 << 10);

    /** What a request may hold without the budget, so that small ones are served whoever has used that up. */
    static final int FREE_BYTES = 32 << 10;

    /** Undertow's parser turns a byte of a request's head into as much as this on the heap. */
    private static final int HEAP_BYTES_PER_HEAD_BYTE = 32;

    /** A refused body is read and dropped up to this size, so that its sender gets to see the answer. */
    private static final long MAX_DRAINED_BYTES = 256 << 20;

    private static final int FREE_HEAD_BYTES = 2 << 10;
    private static final int MIN_BYTES_PER_PERIOD = 4 << 10;
    private static final int MAX_IDLE_PERIODS = 10;
    final StreamConnection channel;
    private final StreamSinkConduit sink;
    private final HttpConnections all;
    private final long stallPeriodMillis;

    private volatile @Nullable HttpExchange exchange;
    private boolean closed;
    private long requestBytes;
    private long chargedHeadBytes;
    private long heldBytes;
    private long reservedBytes;
    private boolean watchingMemory;

    private XnioExecutor.Key stallTimer;
    private long lastMovedNanos = System.nanoTime();
    private long bytesSinceMoved;
    private boolean movedThisPeriod = true;
    private int idlePeriods;
    private boolean everUsed;

    HttpConnection(StreamConnection channel, HttpConnections all, Duration stallPeriod) {
        this.channel = channel;
        this.all = all;
        this.stallPeriodMillis = stallPeriod.toMillis();
        this.sink = channel.getSinkChannel().getConduit();
        channel.getSinkChannel().setConduit(new MeteredSink(sink, this));
        channel.getSourceChannel()
                .setConduit(new MeteredSource(channel.getSourceChannel().getConduit(), this));
        this.stallTimer = channel.getIoThread().executeAfter(this::endPeriod, stallPeriodMillis, MILLISECONDS);
    }

    static HttpConnection of(HttpServerExchange undertow) {
        AbstractServerConnection connection = (AbstractServerConnection) undertow.getConnection();
        return ((MeteredSource) connection.getOriginalSourceConduit()).connection();
    }

    /** Any thread may call. */
    boolean isInExchange() {
        return exchange != null;
    }

    void exchangeStarted(HttpExchange started, long nowNanos) {
        exchange = started;
        everUsed = true;
        moved(nowNanos);
    }

    void exchangeEnded(boolean failed) {
        exchange = null;
        requestBytes = 0;
        releaseAll();
        if (failed) {
            all.traffic().failed();
        }
    }

    public Traffic traffic() {
        return all.traffic();
    }

    /**
     * Accounts for heap that the present request is about to take, until it ends.
     *
     * @throws Problem if the budget cannot spare it
     */
    public void hold(long bytes) {
        long missingBytes = heldBytes + bytes - FREE_BYTES - reservedBytes;
        if (missingBytes > 0) {
            checkCouldHold(heldBytes + bytes);
            if (closed || !all.tryReserve(missingBytes, this)) {
                throw new Problem(503, "other requests are using up " + budgetName() + "; try again");
            }
            reservedBytes += missingBytes;
            watchMemory();
        }
        heldBytes += bytes;
    }

    void release(long bytes) {
        heldBytes = Math.max(0, heldBytes - bytes);
        long spareBytes = reservedBytes - Math.max(0, heldBytes - FREE_BYTES);
        if (spareBytes > 0) {
            all.budget().release(spareBytes);
            reservedBytes -= spareBytes;
        }
    }

    /** Refuses at once what would not fit even if it had the whole budget. */
    void checkCouldHold(long bytes) {
        if (!all.budget().couldFit(bytes - FREE_BYTES)) {
            throw new Problem(413, "this request needs more than " + budgetName() + "; a larger -Xmx raises it");
        }
    }

    /** Accounts for a head of this size, and returns whether it is small enough to cost nothing. */
    public boolean holdHead(long bytes) {
        long chargeableBytes = bytes - FREE_HEAD_BYTES;
        if (chargeableBytes > chargedHeadBytes) {
            hold((chargeableBytes - chargedHeadBytes) * HEAP_BYTES_PER_HEAD_BYTE);
            chargedHeadBytes = chargeableBytes;
        }
        return reservedBytes == 0;
    }

    boolean holdsMemory() {
        return reservedBytes > 0;
    }

    void beforeRead() throws IOException {
        if (requestBytes > MAX_DRAINED_BYTES) {
            throw new IOException("the client keeps sending a body that was refused");
        }
        // Outside an exchange, a further read means that all bytes so far belong to a head that is still incomplete.
        if (requestBytes > FREE_HEAD_BYTES && exchange == null) {
            try {
                if (requestBytes > MAX_HEAD_BYTES) {
                    throw new Problem(431, "the URL and headers are past the limit of 208 KiB; a key may have 64 KiB");
                }
                holdHead(requestBytes);
            } catch (Problem problem) {
                answerOutsideExchange(problem);
                throw new IOException(problem);
            }
        }
    }

    void afterRead(long bytes) {
        requestBytes += Math.max(bytes, 0);
        transferred(bytes);
    }

    /** A trickle does not count as moving. */
    void transferred(long bytes) {
        bytesSinceMoved += Math.max(bytes, 0);
        if (bytesSinceMoved >= MIN_BYTES_PER_PERIOD) {
            moved(System.nanoTime());
        }
    }

    /** For a request that never became an exchange; the connection must close next. */
    void answerOutsideExchange(Problem problem) {
        problem.sendRaw(sink);
        all.traffic().failed();
    }

    /**
     * How long the client has been stalled or idle, once that is long enough for it to give way; else 0. Any IO thread
     * may call, and gets 0 for the connections of another.
     */
    long stalledNanos() {
        if (Thread.currentThread() != channel.getIoThread() || isWaitingForServer()) {
            return 0;
        }
        long nanos = System.nanoTime() - lastMovedNanos;
        return nanos >= MemoryBudget.STALLED_NANOS ? nanos : 0;
    }

    /** The server has done its part, so the client's time starts afresh. */
    void moved(long nowNanos) {
        lastMovedNanos = nowNanos;
        bytesSinceMoved = 0;
        movedThisPeriod = true;
    }

    public void drop() {
        IoUtils.safeClose(channel);
    }

    void closed() {
        closed = true;
        stallTimer.remove();
        HttpExchange unfinished = exchange;
        if (unfinished != null) {
            unfinished.end();
        }
        releaseAll();
    }

    private void watchMemory() {
        if (!watchingMemory) {
            watchingMemory = true;
            channel.getIoThread().executeAfter(this::giveWayIfTight, MemoryBudget.STALL_CHECK_NANOS, NANOSECONDS);
        }
    }

    private void giveWayIfTight() {
        watchingMemory = false;
        if (all.budget().mustGiveWay(reservedBytes, stalledNanos())) {
            drop();
        } else if (holdsMemory()) {
            watchMemory();
        }
    }

    private void endPeriod() {
        idlePeriods = movedThisPeriod || isWaitingForServer() ? 0 : idlePeriods + 1;
        movedThisPeriod = false;
        if (idlePeriods >= (isIdle() ? MAX_IDLE_PERIODS : 1)) {
            drop();
        } else if (!closed) {
            stallTimer = channel.getIoThread().executeAfter(this::endPeriod, stallPeriodMillis, MILLISECONDS);
        }
    }

    /** Between one request and the next. */
    private boolean isIdle() {
        return everUsed && exchange == null && requestBytes == 0;
    }

    private boolean isWaitingForServer() {
        HttpExchange current = exchange;
        return current != null && current.isWaitingForServer();
    }

    private void releaseAll() {
        release(heldBytes);
        chargedHeadBytes = 0;
    }

    private String budgetName() {
        return "the " + (all.budget().capacityBytes() >> 20) + " MiB of memory that all connections share";
    }
}
