package dev.tapekv.internal.http.routes;

import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.http.routes.RangeHeader.Span;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.index.ColdRecordException;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.PinnedValue;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.xnio.IoUtils;

/** The GETs of one IO thread, looked up many at a time so that their cache misses overlap. */
final class GetBatcher {
    private static final int CHECK_SLICE_BYTES = 16 << 10;

    /** The actor's own, whichever thread that is. */
    private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

    /**
     * A key that is present. Its value is copied if small, pinned if large, and neither if it was not wanted.
     *
     * @param span the part of the value that the copy or the pin has, or null for all of it
     */
    @SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
    record Found(
            long version,
            long expiresAtMillis,
            String mediaType,
            int length,
            @Nullable Span span,
            byte @Nullable [] copy,
            @Nullable PinnedValue pin) {}

    private final Backend backend;
    private final Executor ioThread;
    private final TurnBatch<Lookup> turn;

    GetBatcher(Backend backend, Executor ioThread) {
        this.backend = backend;
        this.ioThread = ioThread;
        this.turn = new TurnBatch<>(ioThread, this::send);
    }

    /** Goes on with what was found, or with null. The exchange owns any pin. */
    void find(HttpExchange exchange, byte[] key, boolean withValue, Consumer<@Nullable Found> next) {
        RangeHeader range = withValue ? RangeHeader.of(exchange) : null;
        exchange.pause();
        turn.add(new Lookup(exchange, Slice.of(key), withValue, range, next));
    }

    private void send(List<Lookup> lookups) {
        var unused = backend.read(access -> SCRATCH.get().runAll(access, lookups))
                .whenComplete((done, failure) -> handBack(lookups, failure));
    }

    private void handBack(List<Lookup> lookups, @Nullable Throwable failure) {
        try {
            ioThread.execute(() -> lookups.forEach(lookup -> finishOrRepeat(lookup, failure)));
        } catch (RejectedExecutionException serverStopped) {
            lookups.forEach(Lookup::close);
        }
    }

    /** One whose record is being read from the disk goes again by itself, and holds up no other. */
    private void finishOrRepeat(Lookup lookup, @Nullable Throwable failure) {
        if (failure == null && lookup.ownFailure instanceof ColdRecordException cold) {
            var unused = cold.ready().thenRun(() -> send(List.of(lookup)));
        } else {
            lookup.finish(failure);
        }
    }

    private static final class Scratch {
        private final Entry entry = new Entry();
        private final PrefetchKeys prefetch = new PrefetchKeys();

        List<Lookup> runAll(ReadAccess access, List<Lookup> lookups) {
            for (Lookup lookup : lookups) {
                prefetch.add(lookup.key);
                if (prefetch.isFull()) {
                    access.prefetch(prefetch);
                }
            }
            access.prefetch(prefetch);
            lookups.forEach(lookup -> lookup.run(access, entry));
            return lookups;
        }
    }

    private static final class Lookup implements AutoCloseable {
        private final HttpExchange exchange;
        private final Slice key;
        private final boolean withValue;
        private final @Nullable RangeHeader range;
        private final Consumer<@Nullable Found> next;
        private @Nullable Found found;
        /** A pin of a large value whose checksum is yet to be verified. Until then, nothing found may be shown. */
        private @Nullable PinnedValue unchecked;

        private @Nullable RuntimeException ownFailure;

        Lookup(
                HttpExchange exchange,
                Slice key,
                boolean withValue,
                @Nullable RangeHeader range,
                Consumer<@Nullable Found> next) {
            this.exchange = exchange;
            this.key = key;
            this.withValue = withValue;
            this.range = range;
            this.next = next;
        }

        void run(ReadAccess access, Entry entry) {
            close(); // A member of a cluster may have to run it again.
            found = null;
            unchecked = null;
            ownFailure = null;
            boolean mayWait = access.allowWaiting();
            try {
                if (access.getUnchecked(key, entry)) {
                    entry.require(ValueType.STRING);
                    found = take(entry);
                }
            } catch (RuntimeException damagedOrNoString) {
                ownFailure = damagedOrNoString; // The others in the message are served.
            } finally {
                if (mayWait) {
                    access.forbidWaiting();
                }
            }
        }

        private Found take(Entry entry) {
            int length = entry.valueLength();
            // One that format 1 wrote has one checksum for all its bytes.
            boolean onlyWhole = entry.isLarge() && !entry.isChunked();
            Span span = range == null || onlyWhole ? null : range.of(entry.version(), length);
            int from = span == null ? 0 : span.from();
            int to = !withValue ? 0 : span == null ? length : span.to();
            byte[] copy = null;
            PinnedValue pin = null;
            if (onlyWhole) {
                unchecked = entry.isUnchecked() ? entry.pin() : null;
                pin = withValue ? entry.pin() : null;
            } else if (to - from > Entry.MAX_INLINE_VALUE_BYTES) {
                unchecked = entry.isUnchecked() ? entry.pin(from, to) : null;
                pin = entry.pin(from, to);
            } else if (withValue) {
                copy = new byte[to - from];
                entry.copyValue(from, copy, 0, copy.length);
            }
            return new Found(
                    entry.version(), entry.expiresAtMillis(), entry.mediaType().toString(), length, span, copy, pin);
        }

        void finish(@Nullable Throwable sharedFailure) {
            exchange.own(this);
            Throwable failure = sharedFailure == null ? ownFailure : sharedFailure;
            exchange.resume(failure == null ? this::verifyAndGoOn : () -> exchange.fail(failure));
        }

        private void verifyAndGoOn() {
            if (found != null && exchange.startOverUnlessFits(found.length())) {
                return;
            }
            PinnedValue value = unchecked;
            if (value == null) {
                next.accept(found);
            } else {
                exchange.compute(value.length(), () -> readThrough(value), verified -> next.accept(found));
            }
        }

        /** Throws if the value is damaged, or the exchange has ended and closed it. */
        private static PinnedValue readThrough(PinnedValue value) {
            byte[] scratch = new byte[CHECK_SLICE_BYTES];
            while (value.remaining() > 0) {
                value.read(scratch, 0, scratch.length);
            }
            return value;
        }

        @Override
        public void close() {
            IoUtils.safeClose(unchecked);
            IoUtils.safeClose(found == null ? null : found.pin());
        }
    }
}
