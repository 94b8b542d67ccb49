package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.IndexCheckpoint;
import dev.tapekv.internal.store.index.IndexScan;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.LogReader.Step;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.DamageListener.Harm;
import dev.tapekv.internal.store.repair.TolerantReplay.DamagedPut;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A check's second pass: decides which records to keep, and which keys are harmed. An index that a clean close
 * saved knows exactly which records were live. Without one, any key from before a gap may be stale.
 */
final class RepairPlanner {
    interface Keeper {
        void keep(Segment segment, Entry entry) throws IOException;
    }

    private final DamagedFolder files;
    private final TolerantReplay replay;
    private final LiveRecords latest;
    private final @Nullable LiveRecords saved;
    private final DamageListener listener;
    private final long nowMillis;
    private final Entry probe = new Entry();

    private long keptKeys;
    private long unnamedLostKeys;
    private long savedRecords;
    private boolean indexDisagrees;

    RepairPlanner(DamagedFolder files, TolerantReplay replay, @Nullable LiveRecords saved, DamageListener listener) {
        this.files = files;
        this.replay = replay;
        this.latest = replay.records;
        this.saved = saved;
        this.listener = listener;
        this.nowMillis = replay.clock.now();
    }

    long keptKeys() {
        return keptKeys;
    }

    long unnamedLostKeys() {
        return Math.max(0, unnamedLostKeys);
    }

    boolean moreMayBeLost() {
        return saved == null && replay.lastGapPosition() != TolerantReplay.NO_GAP;
    }

    void run(Keeper keeper) throws IOException {
        TolerantLogReader reader = new TolerantLogReader(files, DamageListener.IGNORED);
        Entry entry = new Entry();
        for (Step step; (step = reader.next(entry)) != Step.END; ) {
            if (saved != null && step == Step.RECORD) {
                checkAgainst(saved, entry);
            }
            if (step == Step.RECORD && entry.kind() == RecordLayout.PUT && isWorthKeeping(entry)) {
                keptKeys += entry.space() == Spaces.PARTS ? 0 : 1;
                keeper.keep(reader.segment(), entry);
            } else if (step == Step.RECORD && entry.kind() == RecordLayout.LOST && holds(latest, entry)) {
                unnamedLostKeys++;
                listener.damage(
                        reader.segment().name(),
                        reader.segment().offsetOf(entry.position()),
                        "this record stands for a key that compaction found damaged");
            }
        }
        if (saved != null && !replay.metDamage() && (indexDisagrees || !hasOnlyWhatTheLogHas(saved))) {
            listener.damage(
                    IndexCheckpoint.NAME, 0, "the saved index disagrees with the log; delete it to have it rebuilt");
        }
        reportLostKeys();
        for (String name : files.setAsideNames()) {
            reportSetAside(name);
        }
    }

    private boolean holds(LiveRecords records, Entry entry) {
        return records.slotAt(latest.hashOf(entry), entry.position()) != NONE;
    }

    /** An expired key, or a part of a deleted one, may or may not have been swept from the saved index. */
    private void checkAgainst(LiveRecords index, Entry entry) {
        boolean isSaved = holds(index, entry);
        savedRecords += isSaved ? 1 : 0;
        indexDisagrees |= isSaved != holds(latest, entry)
                && (isSaved || !(entry.isExpiredAt(nowMillis) || entry.space() == Spaces.PARTS));
    }

    private boolean hasOnlyWhatTheLogHas(LiveRecords index) {
        return index.recordCount() == savedRecords && index.replicaPosition() == latest.replicaPosition();
    }

    private boolean isWorthKeeping(Entry entry) {
        if (entry.isExpiredAt(nowMillis)) {
            return false;
        }
        boolean isLatest = holds(latest, entry);
        if (saved != null && replay.metDamage()) {
            return holds(saved, entry) || (isLatest && wasReplacedByDamaged(saved, entry) && keepAsStale(entry));
        }
        if (isLatest && replay.damagedPuts.containsKey(TolerantReplay.nameOf(entry.key()))) {
            return keepAsStale(entry);
        }
        if (isLatest && entry.position() < replay.lastGapPosition()) {
            listener.harmedKey(entry.key().toBytes(), Harm.MAY_BE_STALE);
        }
        return isLatest;
    }

    private boolean wasReplacedByDamaged(LiveRecords index, Entry entry) {
        long slot = index.slotOf(entry.key(), index.hash(entry.key()));
        return slot != NONE && !isWholeAt(index, index.positionAt(slot));
    }

    private boolean isWholeAt(LiveRecords index, long position) {
        return index.load(position, probe);
    }

    /** False if the write that replaced it has expired, so that the key is rightly gone. */
    private boolean keepAsStale(Entry entry) {
        DamagedPut replacement = replay.damagedPuts.remove(TolerantReplay.nameOf(entry.key()));
        accountForSavedSlot();
        if (replacement != null && hasExpired(replacement)) {
            return false;
        }
        listener.harmedKey(entry.key().toBytes(), Harm.STALE);
        return true;
    }

    private boolean hasExpired(DamagedPut put) {
        return put.expiresAtMillis() != 0 && put.expiresAtMillis() <= nowMillis;
    }

    /** Each slot of the saved index that points at damage counts as an unnamed loss, until its key turns up. */
    private void accountForSavedSlot() {
        if (saved != null) {
            unnamedLostKeys--;
        }
    }

    private void reportLostKeys() {
        replay.damagedPuts.forEach((name, put) -> {
            Slice key = name.key();
            if (saved == null || saved.slotAt(saved.hash(key), put.position()) != NONE) {
                accountForSavedSlot();
                if (!hasExpired(put)) {
                    listener.harmedKey(key.toBytes(), Harm.LOST);
                }
            }
        });
        if (saved != null && replay.metDamage()) {
            saved.usedIndexes().forEach(index -> countDamagedSlots(saved, index));
        }
    }

    private void countDamagedSlots(LiveRecords records, HashIndex index) {
        long cursor = 0;
        do {
            cursor = IndexScan.scan(index, cursor, 1 << 16, (hash, address) -> {
                if (!isWholeAt(records, records.log().positionOf(address))) {
                    unnamedLostKeys++;
                }
            });
        } while (cursor != 0);
    }

    /** The log keeps only the hash of a key that compaction lost. The file that it set aside may still have the name. */
    private void reportSetAside(String name) throws IOException {
        String advice = "compaction set this file aside; delete it once you have dealt with the keys that it cost";
        long damagedOffset = 0;
        Segment segment = files.mapSetAside(name);
        try {
            TolerantLogReader reader = TolerantLogReader.within(segment);
            for (Step step; (step = reader.next(probe)) != Step.END; ) {
                if ((step == Step.FLIPPED || step == Step.GAP) && damagedOffset == 0) {
                    damagedOffset = reader.position() - segment.start();
                }
                if (step == Step.FLIPPED) {
                    nameIfLost(reader.flipped());
                } else if (step == Step.GAP) {
                    reader.guessInGap((guess, position) -> nameIfLost(guess));
                }
            }
        } finally {
            segment.release();
        }
        listener.damage(name, damagedOffset, advice);
    }

    private void nameIfLost(DamagedRecord record) {
        Slice key = record.key();
        long slot = latest.slotOf(key, latest.hash(key));
        if (slot != NONE && latest.load(latest.positionAt(slot), probe) && probe.kind() == RecordLayout.LOST) {
            latest.unlink(slot);
            unnamedLostKeys--;
            listener.harmedKey(key.toBytes(), Harm.LOST);
        }
    }
}
