package dev.tapekv.internal.types.stream;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.PartCursor;
import dev.tapekv.internal.types.stream.PendingEntries.Pending;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one command hands to one consumer of a group, which is created if need be. It ends with {@link #save}. */
public final class Deliveries {
    /** Each takes up to three writes, and those of a command are limited. The consumer gets the rest when it asks again. */
    private static final int MAX_ENTRIES = 100_000;

    /** A consumer that polls in vain is noted as seen only this often, since that takes a write. */
    private static final long SEEN_PRECISION_MILLIS = 1000;

    /** How many pending entries a search for idle ones looks at, for each that is wanted. */
    private static final int ATTEMPTS_PER_CLAIM = 10;

    /**
     * How to take pending entries over.
     *
     * @param deliveredMillis their new time of delivery; now, if it is negative or later
     * @param deliveries their new count of deliveries; if negative, one more if {@code counts}
     * @param force whether to take an entry that is not pending too
     */
    public record Claim(long minIdleMillis, long deliveredMillis, long deliveries, boolean counts, boolean force) {}

    private final ConsumerGroup group;
    private final StreamValue stream;
    private final PendingEntries pending;
    private final StreamConsumer consumer;
    private final long now;
    private final List<StreamId> ids = new ArrayList<>();
    private final List<StreamId> deletedIds = new ArrayList<>();
    private StreamId nextId = StreamId.MIN;
    private long attemptsLeft;
    private boolean changed;
    private boolean active;

    public Deliveries(ConsumerGroup group, Slice consumerName) {
        this.group = group;
        stream = group.stream;
        pending = group.pending();
        now = stream.keys.writer().now();
        StreamConsumer known = group.findConsumer(consumerName);
        changed = known == null;
        consumer = known == null ? group.createConsumer(consumerName) : known;
    }

    /** Of the entries that have been handed out. */
    public List<StreamId> ids() {
        return ids;
    }

    /** Of the entries that a claim found to be gone from the stream. They are no longer pending. */
    public List<StreamId> deletedIds() {
        return deletedIds;
    }

    /** Delivers entries that the group has not had yet. */
    public void readNew(long limit, boolean needAcknowledging) {
        if (!stream.lastId().isAfter(group.lastDeliveredId())) {
            return;
        }
        long wanted = Math.min(limit, MAX_ENTRIES);
        PartCursor cursor =
                stream.entries(group.lastDeliveredId().next(), StreamId.MAX).cursor(false, wanted);
        while (ids.size() < wanted && cursor.next()) {
            StreamId id = StreamId.endOf(cursor.key());
            ids.add(id);
            group.advanceTo(id);
            if (needAcknowledging) {
                pending.assign(id, pending.find(id), consumer, now, 1);
                active = true;
            }
        }
        if (!ids.isEmpty()) {
            group.save();
            changed = true;
        }
    }

    /** Delivers the consumer's own pending entries again, from an id on. Some may be gone from the stream. */
    public void readPending(StreamId first, long limit) {
        long wanted = Math.min(limit, MAX_ENTRIES);
        pending.visit(consumer, first, StreamId.MAX, wanted, entry -> {
            ids.add(entry.id());
            if (stream.find(entry.id()) != null) {
                pending.assign(entry.id(), entry, consumer, now, entry.deliveries() + 1);
                changed = true;
            }
            return ids.size() < wanted;
        });
    }

    /** Moves the group's position, if that is forwards. */
    public void advanceGroupTo(StreamId id) {
        if (id.isAfter(group.lastDeliveredId())) {
            group.setPosition(id, group.entriesRead());
            changed = true;
        }
    }

    public void claim(StreamId id, Claim claim) {
        Pending entry = pending.find(id);
        if (entry != null) {
            claim(entry, claim);
        } else if (claim.force && stream.find(id) != null) {
            take(id, null, claim);
        }
    }

    /** Claims up to {@code limit} pending entries from an id on. Returns the id to go on from, or 0-0 at the end. */
    public StreamId claimFrom(StreamId first, long limit, Claim claim) {
        long wanted = Math.min(limit, MAX_ENTRIES);
        attemptsLeft = wanted * ATTEMPTS_PER_CLAIM;
        pending.visit(null, first, StreamId.MAX, wanted + 1, entry -> {
            if (attemptsLeft-- == 0 || ids.size() + deletedIds.size() == wanted) {
                nextId = entry.id();
                return false;
            }
            claim(entry, claim);
            return true;
        });
        return nextId;
    }

    /** Notes that the consumer was here, and saves the stream, unless nothing has changed. */
    public void save() {
        if (changed || Math.abs(now - consumer.seenMillis()) >= SEEN_PRECISION_MILLIS) {
            group.put(new StreamConsumer(
                    consumer.name(), consumer.number(), now, active ? now : consumer.activeMillis()));
            stream.save();
        }
    }

    private void claim(Pending entry, Claim claim) {
        if (stream.find(entry.id()) == null) {
            pending.remove(entry);
            deletedIds.add(entry.id());
            changed = true;
        } else if (entry.idleMillis(now) >= claim.minIdleMillis) {
            take(entry.id(), entry, claim);
        }
    }

    private void take(StreamId id, @Nullable Pending before, Claim claim) {
        long millis = claim.deliveredMillis < 0 || claim.deliveredMillis > now ? now : claim.deliveredMillis;
        long deliveries = (before == null ? 1 : before.deliveries()) + (claim.counts ? 1 : 0);
        pending.assign(id, before, consumer, millis, claim.deliveries >= 0 ? claim.deliveries : deliveries);
        ids.add(id);
        changed = true;
        active = true;
    }
}
