package dev.tapekv.internal.remote;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.watch.ChangePage;
import dev.tapekv.internal.watch.ChangeSource;
import dev.tapekv.internal.watch.RawChange;
import dev.tapekv.internal.watch.WatchEncoding;
import dev.tapekv.internal.watch.WatchQuery;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** The pages of {@code TAPE.WATCH}, over a connection of their own. When that is lost, the next asks for what follows. */
final class RemoteChanges implements ChangeSource {
    private static final byte[] WATCH = RespStore.ascii("TAPE.WATCH");
    private static final Duration MAX_SILENCE = Duration.ofMillis(4 * ChangePage.HEARTBEAT_MILLIS);
    private static final long FIRST_PAUSE_MILLIS = 5;
    private static final long MAX_PAUSE_MILLIS = 500;

    private final Dialer dialer;
    private final Duration timeout;
    private final Set<RemoteChanges> open;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable Wire wire;
    private WatchQuery rest;
    private boolean begun;

    /** @param open holds this until it is closed */
    RemoteChanges(Dialer dialer, Duration timeout, WatchQuery query, Set<RemoteChanges> open) {
        this.dialer = dialer;
        this.timeout = timeout;
        this.open = open;
        rest = query;
        open.add(this);
    }

    /** The first page must come within the store's timeout. For the others there is no limit. */
    @Override
    public ChangePage next() {
        long startNanos = System.nanoTime();
        for (long pauseMillis = FIRST_PAUSE_MILLIS; ; pauseMillis = Math.min(2 * pauseMillis, MAX_PAUSE_MILLIS)) {
            try {
                return read();
            } catch (IOException | StoreUnavailableException e) {
                disconnect();
                if (!begun && System.nanoTime() - startNanos > timeout.toNanos()) {
                    throw new StoreUnavailableException("the watch cannot begin: " + e.getMessage(), e);
                }
            }
            pause(pauseMillis);
        }
    }

    private ChangePage read() throws IOException {
        Wire current = wire;
        boolean startsOver = current == null && begun && rest.start().includesContents();
        Object reply = (current == null ? connect() : current).in.read();
        if (reply instanceof ErrorReply error && RespStore.isUnknownCommand(error.toException())) {
            // Among several, it is a member that has yet to be upgraded.
            String why = "the server is too old for watches; upgrade it";
            throw dialer.addressCount() > 1 ? new StoreUnavailableException(why) : new TapeKvException(why);
        }
        ChangePage page = WatchEncoding.readPage(new ByteReader(RespStore.expect(byte[].class, reply)));
        begun = true;
        if (page.isResumable()) {
            rest = rest.after(page.version());
        }
        return startsOver ? new ChangePage(List.of(RawChange.START_OVER), ChangePage.NO_VERSION, false) : page;
    }

    private Wire connect() throws IOException {
        Wire dialed = dialer.dialNext();
        wire = dialed;
        if (closed.getCount() == 0) {
            disconnect();
        }
        dialed.setReadTimeout(MAX_SILENCE);
        dialed.out.write(new byte[][] {WATCH, WatchEncoding.encode(rest)});
        dialed.out.flush();
        return dialed;
    }

    private void pause(long millis) {
        try {
            if (closed.await(millis, MILLISECONDS)) {
                throw new StoreClosedException("the store is closed");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreUnavailableException("interrupted while waiting for the server");
        }
    }

    private void disconnect() {
        abort();
        wire = null;
    }

    private void abort() {
        Wire current = wire;
        if (current != null) {
            current.abort("the watch has left it");
        }
    }

    @Override
    public void close() {
        closed.countDown();
        open.remove(this);
        abort();
    }
}
