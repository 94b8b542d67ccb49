package dev.tapekv.internal.feed;

import static dev.tapekv.internal.watch.ChangePage.NO_VERSION;

import dev.tapekv.StoreClosedException;
import dev.tapekv.internal.watch.ChangePage;
import dev.tapekv.internal.watch.RawChange;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One watch's pages, for its reader to ask for one at a time. While it keeps up, the {@link Tailer} supplies them, and
 * otherwise its own {@link CatchUp}, which works only when a page is asked for. Any thread may call.
 */
public final class Subscription implements AutoCloseable {
    /** What a page is filled to, and what may wait for a reader before the tailer goes on without it. */
    static final int PAGE_BYTES = 128 << 10;

    /** More than this is not kept for a reader that is not asking. It is read again. */
    private static final int MAX_UNASKED_BYTES = 8 * PAGE_BYTES;

    /** What the tailer is to do with a subscription that it has offered changes to. */
    enum Offer {
        KEEP,
        RELEASE,
        RELEASE_REFUSED
    }

    final Selection selection;
    private final Consumer<Subscription> onEnd;
    private Runnable supply = () -> {};
    private List<RawChange> unread = new ArrayList<>();
    private long unreadBytes;

    /** Every change up to this one is read, or among the unread. */
    private long version = NO_VERSION;

    /** While the tailer supplies it, and holds nothing back: how far that has got. */
    private @Nullable LongSupplier progress;

    /** That of the last change before the watch began. */
    private long presentVersion;

    private boolean resumable;
    private boolean caughtUp;
    private boolean hasNews;
    private boolean begun;

    /** Whether the tailer has it, or its catch-up is at work. */
    private boolean supplied = true;

    private @Nullable CompletableFuture<ChangePage> asked;
    private @Nullable Throwable failure;

    Subscription(Selection selection, Consumer<Subscription> onEnd) {
        this.selection = selection;
        this.onEnd = onEnd;
    }

    /**
     * Asks for the next page; the first has no changes. Whatever depends on the future must be quick. Once one has failed,
     * all will.
     */
    public CompletableFuture<ChangePage> next() {
        CompletableFuture<ChangePage> page = new CompletableFuture<>();
        synchronized (this) {
            asked = page;
        }
        answer();
        return page;
    }

    /** Completes the future that was asked for if there is anything to say, and else sees to it that there will be. */
    void answer() {
        CompletableFuture<ChangePage> waiting;
        ChangePage page = null;
        Throwable error = null;
        Runnable work = null;
        synchronized (this) {
            waiting = asked;
            if (waiting == null) {
                return;
            }
            if (hasNews || !unread.isEmpty()) {
                page = takePage();
                asked = null;
            } else if (failure != null) {
                error = failure;
                asked = null;
            } else if (!supplied) {
                supplied = true;
                work = supply;
            }
        }
        if (page != null) {
            waiting.complete(page);
        } else if (error != null) {
            waiting.completeExceptionally(error);
        } else if (work != null) {
            work.run();
        }
    }

    private ChangePage takePage() {
        ChangePage page = new ChangePage(unread, resumable ? version() : NO_VERSION, caughtUp);
        unread = new ArrayList<>();
        unreadBytes = 0;
        hasNews = false;
        return page;
    }

    synchronized long version() {
        return progress == null ? version : Math.max(version, progress.getAsLong());
    }

    /** Makes the first page. From then on {@code catchUp} is run when a page is asked for that nobody is making. */
    void begin(long startVersion, long latestVersion, boolean canResume, Runnable catchUp) {
        synchronized (this) {
            version = startVersion;
            presentVersion = latestVersion;
            resumable = canResume;
            noteCaughtUp();
            supply = catchUp;
            supplied = false;
            begun = true;
            hasNews = failure == null;
        }
        answer();
    }

    /** Call it with nothing unread: a page is resumable at each of its changes, or at none. */
    synchronized void becomeResumable() {
        hasNews |= !resumable;
        resumable = true;
    }

    synchronized boolean isResumable() {
        return resumable;
    }

    /** Ends a turn of the catch-up. */
    void add(List<RawChange> changes, long upToVersion) {
        synchronized (this) {
            append(changes, upToVersion);
            supplied = false;
        }
        answer();
    }

    /** Ends a turn of the catch-up, and leaves the rest to the tailer. Call {@link #answer} next. */
    synchronized void join(List<RawChange> changes, long upToVersion, LongSupplier tailersVersion) {
        append(changes, upToVersion);
        progress = failure == null ? tailersVersion : null;
    }

    /**
     * From the tailer, before it makes its progress known. Call {@link #answer} next.
     *
     * @param tailersVersion null while a change is held back
     */
    synchronized Offer offer(List<RawChange> changes, long bytes, @Nullable LongSupplier tailersVersion) {
        if (failure != null) {
            return Offer.RELEASE;
        }
        version = version();
        if (asked == null && unreadBytes + bytes > MAX_UNASKED_BYTES) {
            return Offer.RELEASE_REFUSED;
        }
        append(changes, version);
        progress = tailersVersion;
        return asked == null && unreadBytes > PAGE_BYTES ? Offer.RELEASE : Offer.KEEP;
    }

    /** The tailer supplies it no longer. */
    void leave() {
        synchronized (this) {
            version = version();
            progress = null;
            supplied = false;
        }
        answer();
    }

    private void append(List<RawChange> changes, long upToVersion) {
        if (failure != null) {
            return;
        }
        for (RawChange change : changes) {
            unread.add(change);
            unreadBytes += change.heapBytes();
            version = Math.max(version, change.version());
        }
        version = Math.max(version, upToVersion);
        noteCaughtUp();
    }

    private void noteCaughtUp() {
        if (!caughtUp && resumable && version >= presentVersion) {
            caughtUp = true;
            hasNews = true;
        }
    }

    void heartbeat() {
        synchronized (this) {
            hasNews |= begun && asked != null && failure == null;
        }
        answer();
    }

    /** What is unread still comes first. */
    void fail(Throwable cause) {
        synchronized (this) {
            if (failure != null) {
                return;
            }
            failure = cause;
            version = version();
            progress = null;
        }
        onEnd.accept(this);
        answer();
    }

    synchronized boolean hasEnded() {
        return failure != null;
    }

    @Override
    public void close() {
        fail(new StoreClosedException("the watch is closed"));
    }
}
