package dev.tapekv.internal.store.feed;

import static dev.tapekv.internal.store.format.RecordLayout.GROUPED;
import static dev.tapekv.internal.store.format.RecordLayout.STARTS_GROUP;

import dev.tapekv.DamagedDataException;
import dev.tapekv.HistoryLostException;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WatchedPrefixes;
import dev.tapekv.internal.store.feed.History.Pinned;
import dev.tapekv.internal.store.feed.History.Place;
import dev.tapekv.internal.store.feed.History.Start;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.GroupOutcomes;
import dev.tapekv.internal.store.log.GroupOutcomes.Outcome;
import dev.tapekv.internal.store.log.LogReader;
import dev.tapekv.internal.store.log.LogReader.Step;
import dev.tapekv.internal.store.log.Segment;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a history's committed puts, deletes and clears, in the order of their versions. Between its passes it holds
 * nothing of the store's, so the cleaner may overtake it. One thread at a time may use it, without an access open.
 */
public final class ChangeCursor {
    /** A cursor's place, from which others can go on. Any thread may use it. */
    public static final class Mark {
        private final History history;
        private final Segment segment;
        private final long position;
        private final long version;
        private final long transaction;

        private Mark(History history, Segment segment, long position, long version, long transaction) {
            this.history = history;
            this.segment = segment;
            this.position = position;
            this.version = version;
            this.transaction = transaction;
        }

        public ChangeCursor resume() {
            ChangeCursor cursor = new ChangeCursor(history, segment, version);
            cursor.position = position;
            cursor.transaction = transaction;
            return cursor;
        }
    }

    private static final long NONE = -1;

    private final History history;
    private final Entry entry = new Entry();
    private Segment segment;

    /** Of the next record. */
    private long position;

    /** Of the last change that was passed. A record with no greater one is a copy. */
    private long version;

    private long transaction;
    private boolean withinGroup;

    /** Kept from pass to pass, since it has looked ahead for the end of its group. */
    private @Nullable Walk walk;

    private @Nullable WatchedPrefixes watched;

    private record Walk(LogReader reader, GroupOutcomes outcomes, long end) {}

    private ChangeCursor(History history, Segment segment, long version) {
        this.history = history;
        this.segment = segment;
        this.position = segment.start() + Segment.HEADER_BYTES;
        this.version = version;
    }

    /** Throws a {@link HistoryLostException} if changes that followed the version may be missing. */
    public static ChangeCursor after(History history, long version) {
        ChangeCursor cursor = above(history, version);
        cursor.seek();
        return cursor;
    }

    /** Like {@link #after}, for a number that need not be the version of a change. */
    public static ChangeCursor above(History history, long version) {
        return new ChangeCursor(history, history.find(version).segment(), version);
    }

    /**
     * Returns a cursor that has passed every change so far.
     *
     * @param recent spares reading the tail from its start, if it is still within it
     */
    public static ChangeCursor atEnd(History history, @Nullable Mark recent) {
        ChangeCursor cursor = null;
        for (int count = 0; ; count++) {
            Start start = history.beforeTail(count);
            if (start == null) {
                return after(history, cursor == null ? 0 : cursor.version);
            }
            boolean resumes = recent != null && recent.segment == start.segment();
            cursor = recent != null && resumes
                    ? recent.resume()
                    : new ChangeCursor(history, start.segment(), start.oldestVersion());
            try (Pass pass = cursor.tryPass(Long.MAX_VALUE)) {
                while (pass != null && pass.next()) {
                    // Only the last one matters.
                }
                if (pass == null) { // It has just been cleaned.
                    count = -1;
                } else if (resumes || cursor.version > start.oldestVersion()) {
                    return cursor;
                }
            }
        }
    }

    /**
     * The version must be found. If it is not, its reader has seen a write that a power cut has since taken, or another
     * store. One less than a version that is there will do too, as the way to begin with that one.
     */
    private void seek() {
        long wanted = version;
        while (true) {
            Start start = history.find(wanted);
            segment = start.segment();
            position = segment.start() + Segment.HEADER_BYTES;
            walk = null;
            if (wanted == start.oldestVersion()) {
                return;
            }
            try (Pass pass = tryPass(Long.MAX_VALUE)) {
                if (pass != null) {
                    version = wanted - 1;
                    if (!pass.next() || version - wanted > 1) {
                        throw new HistoryLostException("this store has no change with version " + wanted
                                + ": a power cut has taken it, or it is from another store");
                    }
                    if (version != wanted) {
                        pass.stepBack();
                        version = wanted;
                    }
                    return;
                }
            }
        }
    }

    /** Has the writer note which changes {@link #skipUnwatched} may pass over. A history has one filter at a time. */
    public void watchOnly(Collection<byte[]> prefixes) {
        watched = new WatchedPrefixes(prefixes);
        history.noteWritesIn(watched);
    }

    /** Skips nothing from now on, and spares the writer its notes. */
    public void watchAll() {
        if (watched != null) {
            watched = null;
            history.noteWritesIn(null);
        }
    }

    public boolean isFiltered() {
        return watched != null;
    }

    /** Between passes: moves on without reading, if no change since has had a watched prefix. Returns whether it did. */
    public boolean skipUnwatched() {
        Place place = watched == null ? null : history.skip(position, watched);
        if (place != null) {
            segment = place.segment();
            position = place.position();
            version = Math.max(version, place.version());
            withinGroup = false;
            walk = null;
        }
        return place != null;
    }

    /** Starts on what can be shown now. Close the result soon: until then, the log's space cannot be given back. */
    public Pass pass(long maxLogBytes) {
        Pass pass;
        while ((pass = tryPass(maxLogBytes)) == null) {
            long open = transaction;
            seek();
            transaction = withinGroup ? open : transaction;
        }
        return pass;
    }

    private @Nullable Pass tryPass(long maxLogBytes) {
        Pinned pinned = history.pinFrom(segment);
        return pinned == null ? null : new Pass(pinned, maxLogBytes);
    }

    /** Every change up to this one has been passed. */
    public long version() {
        return version;
    }

    /** The same for the changes that were committed together, and for no others. */
    public long transaction() {
        return transaction;
    }

    /** Whether more of the {@link #transaction} may follow. */
    public boolean isWithinTransaction() {
        return withinGroup;
    }

    public boolean sharesHistoryWith(ChangeCursor other) {
        return history == other.history;
    }

    public Mark mark() {
        return new Mark(history, segment, position, version, transaction);
    }

    /** Has {@code wakeUp} run once, on the writer's thread, when there is more. False if there is already. */
    public boolean awaitMore(Runnable wakeUp) {
        return history.awaitGrowth(position, wakeUp);
    }

    /** One run over the log, with its segments pinned. */
    public final class Pass implements AutoCloseable {
        private final Pinned pinned;
        private final long maxLogBytes;
        private long logBytes;
        private long previousVersion;
        private boolean amongParts;

        /** The last owner record that was passed, which the chunks of a new string follow. */
        private long ownerPosition = NONE;

        private Pass(Pinned pinned, long maxLogBytes) {
            this.pinned = pinned;
            this.maxLogBytes = maxLogBytes;
        }

        /** Moves to the next change, unless it has come to the end or has gone far enough. */
        public boolean next() {
            while (!isAtEnd() && (logBytes < maxLogBytes || amongParts)) {
                Walk current = walk != null && position < walk.end ? walk : newWalk();
                Step step = current.reader.next(entry);
                if (step == Step.SEAL) {
                    segment = pinned.segments().get(pinned.segments().indexOf(segment) + 1);
                    position = segment.start() + Segment.HEADER_BYTES;
                } else if (step != Step.RECORD) {
                    throw new DamagedDataException("the history is damaged at offset " + segment.offsetOf(position)
                            + " of " + segment.name() + "; stop the store and run 'tapekv verify'");
                } else if (passRecord(current.outcomes.ofLastRecord() == Outcome.COMMITTED)) {
                    return true;
                }
            }
            withinGroup &= !isAtEnd(); // The last group may have been rolled back, which no record says.
            return false;
        }

        private Walk newWalk() {
            LogReader reader = readerAt(position);
            walk = new Walk(reader, new GroupOutcomes(reader), pinned.end());
            return walk;
        }

        private LogReader readerAt(long start) {
            List<Segment> all = pinned.segments();
            int index = 0;
            while (index + 1 < all.size() && all.get(index + 1).start() < start) {
                index++;
            }
            return LogReader.at(all.subList(index, all.size()), all.get(index).offsetOf(start));
        }

        private boolean passRecord(boolean committed) {
            if ((entry.shape() & (GROUPED | STARTS_GROUP)) != GROUPED) {
                transaction = position;
            }
            withinGroup = RecordLayout.has(entry.shape(), GROUPED);
            amongParts = committed && entry.space() == Spaces.PARTS;
            position += entry.recordBytes();
            logBytes += entry.recordBytes();
            int kind = entry.kind();
            if (amongParts && kind == RecordLayout.PUT && entry.key().length() == PartKey.ID_BYTES) {
                ownerPosition = entry.position();
            }
            boolean isChange = kind == RecordLayout.PUT || kind == RecordLayout.DELETE || kind == RecordLayout.CLEAR;
            if (!committed || !isChange || amongParts || entry.version() <= version) {
                return false;
            }
            previousVersion = version;
            version = entry.version();
            return true;
        }

        /** Leaves the change that {@link #next} has just found for a later pass. */
        public void stepBack() {
            position = entry.position();
            version = previousVersion;
            walk = null;
        }

        /** The record of that change. Use {@link #value} for its value. */
        public Entry entry() {
            return entry;
        }

        public boolean isPut() {
            return entry.kind() == RecordLayout.PUT;
        }

        public boolean isClear() {
            return entry.kind() == RecordLayout.CLEAR;
        }

        /**
         * Of a put of a string. Where the log has only the part that changed, it is the key's present value, or null if
         * there is none that may be shown.
         */
        public byte @Nullable [] value(Supplier<ReadAccess> store) {
            if (!entry.hasParts()) {
                return entry.copyValue();
            }
            byte[] whole = ownerPosition == NONE ? null : ChunkedValues.asWritten(entry, readerAt(ownerPosition));
            return whole != null ? whole : ChunkedValues.atPresent(entry, history, store);
        }

        public boolean isAtEnd() {
            return position >= pinned.end();
        }

        /** How much of the log it has passed. */
        public long logBytes() {
            return logBytes;
        }

        /** At most how much of the log is ahead. */
        public long backlogBytes() {
            return pinned.end() - position;
        }

        @Override
        public void close() {
            pinned.close();
        }
    }
}
