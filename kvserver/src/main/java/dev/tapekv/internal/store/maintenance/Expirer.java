package dev.tapekv.internal.store.maintenance;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.maintenance.ExpiryQueue.Item;
import dev.tapekv.internal.store.support.StoreClock;
import java.util.ArrayList;
import java.util.List;

/**
 * Deletes expired keys without their being read, each with a record, which is how a watch learns of it. A replica writes no
 * records of its own: it only names the keys to its leader. Guarded by the store's write lock, and never runs inside a group.
 */
public final class Expirer {
    private static final int STEP_KEYS = 256;
    private static final int MAX_NAMED_KEYS = 16 * STEP_KEYS;
    private static final int MAX_NAMED_BYTES = 1 << 20;

    private final LiveRecords records;
    private final ExclusiveAccess writer;
    private final StoreClock clock;
    private final ExpiryQueue queue;
    private final Entry entry = new Entry();
    private boolean unlinks;
    private long unlinkedKeys;

    /** How far a member's clock is ahead of its store's time, which moves only with the cluster's writes. */
    private long aheadMillis;

    public Expirer(LiveRecords records, ExclusiveAccess writer, StoreClock clock) {
        this.records = records;
        this.writer = writer;
        this.clock = clock;
        queue = new ExpiryQueue(records);
        plan(0);
    }

    public long expiredKeys() {
        return unlinkedKeys + writer.expiredKeys();
    }

    /** Before each round of steps. */
    void plan(long restedNanos) {
        writer.setEarliestExpiry(queue.plan(clock.now() + aheadMillis, restedNanos));
    }

    /** Returns whether another step could do more at once. The writer must be open. */
    boolean step() {
        boolean worked = queue.step(writer.now() + aheadMillis);
        if (writer.isReplica() && !unlinks) {
            return worked;
        }
        for (int i = 0; i < STEP_KEYS; i++) {
            Item item = queue.pollDue(writer.now());
            if (item == null) {
                return worked;
            }
            long slot = load(item);
            if (slot != HashIndex.NONE && !remove(slot)) {
                queue.putBack(item);
                return false;
            }
        }
        return true;
    }

    private boolean remove(long slot) {
        clock.noticeExpiry();
        if (unlinks) {
            records.unlink(slot);
            unlinkedKeys++;
            return true;
        }
        try {
            return writer.drop(entry.key(), DeleteCause.EXPIRED);
        } catch (TapeKvException noRoomOrFailed) {
            return false; // The cleaner makes room, and the next round tries again.
        }
    }

    /** For a replica whose cluster logs no expiries: keys just leave the index, whenever each member gets to them. */
    public void unlinkFromNowOn() {
        unlinks = true;
        aheadMillis = 0;
    }

    /** For a replica whose cluster does: some of the keys that have expired by its own clock. They stay until deleted. */
    public List<Slice> dueKeys(long clockMillis) {
        unlinks = false;
        aheadMillis = Math.max(0, clockMillis - clock.now());
        List<Slice> keys = new ArrayList<>();
        List<Item> live = new ArrayList<>();
        long bytes = 0;
        Item item;
        while (keys.size() < MAX_NAMED_KEYS
                && bytes < MAX_NAMED_BYTES
                && (item = queue.pollDue(clock.now() + aheadMillis)) != null) {
            if (load(item) != HashIndex.NONE) {
                live.add(item);
                keys.add(entry.key().copy());
                bytes += entry.key().length();
            }
        }
        live.forEach(queue::putBack);
        return keys;
    }

    /** Returns its slot, if it is still live. It is checked in full, lest a flipped bit in the expiry lose a key in silence. */
    private long load(Item item) {
        long slot = records.slotAt(item.hash(), item.position());
        boolean live = slot != HashIndex.NONE
                && records.positionAt(slot) == item.position()
                && records.load(item.position(), entry)
                && entry.expiresAtMillis() == item.expiresAtMillis();
        return live ? slot : HashIndex.NONE;
    }
}
