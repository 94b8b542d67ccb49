package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.IndexScan;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.LogReader.Step;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.DamageListener.Harm;
import dev.tapekv.internal.store.repair.TolerantReplay.DamagedPut;
import java.io.IOException;
import java.util.Map;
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
    private final HarmedParts parts;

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
        this.parts = new HarmedParts(saved != null && replay.metDamage() ? saved : latest);
    }

    long keptKeys() {
        return keptKeys;
    }

    long unnamedLostKeys() {
        return Math.max(0, unnamedLostKeys);
    }

    boolean moreMayBeLost() {
        return saved == null && replay.lastGapOrder() != TolerantReplay.NO_GAP;
    }

    void run(Keeper keeper) throws IOException {
        findHarmedParts();
        TolerantLogReader reader = new TolerantLogReader(files, DamageListener.IGNORED);
        Entry entry = new Entry();
        for (Step step; (step = reader.next(entry)) != Step.END; ) {
            if (saved != null && step == Step.RECORD) {
                checkAgainst(saved, entry);
            }
            if (step == Step.RECORD && entry.kind() == RecordLayout.PUT && isWorthKeeping(entry, reader.order())) {
                keptKeys += entry.space() == Spaces.PARTS ? 0 : 1;
                keeper.keep(reader.segment(), entry);
            } else if (step == Step.RECORD && entry.kind() == RecordLayout.LOST && holds(latest, entry)) {
                unnamedLostKeys += LiveRecords.spaceOf(latest.hashOf(entry)) == Spaces.PARTS ? 0 : 1;
                listener.damage(
                        reader.segment().name(),
                        reader.segment().offsetOf(entry.position()),
                        "this record stands for a key that compaction found damaged");
            }
        }
        if (saved != null && !replay.metDamage() && (indexDisagrees || !hasOnlyWhatTheLogHas(saved))) {
            listener.damage(
                    files.savedIndexName(), 0, "the saved index disagrees with the log; delete it to have it rebuilt");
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

    private void findHarmedParts() {
        long named = 0;
        for (var each = replay.damagedPuts.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<TolerantReplay.Name, DamagedPut> damaged = each.next();
            Slice key = damaged.getKey().key();
            if (key.space() == Spaces.PARTS) {
                if (wasLive(key, damaged.getValue())) {
                    parts.add(key);
                    named++;
                }
                each.remove();
            }
        }
        boolean moreInSaved =
                saved != null && replay.metDamage() && countDamagedSlots(saved, saved.index(Spaces.PARTS)) > named;
        if (moreInSaved || moreMayBeLost() || replay.sawLostPart()) {
            parts.addUnknown();
        }
    }

    private boolean wasLive(Slice key, DamagedPut put) {
        return saved == null || saved.slotAt(saved.hash(key), put.position()) != NONE;
    }

    /** Reports the key if it is harmed. */
    private boolean isWorthKeeping(Entry entry, long order) {
        if (entry.isExpiredAt(nowMillis)) {
            return false;
        }
        boolean isLatest = holds(latest, entry);
        boolean bySaved = saved != null && replay.metDamage();
        boolean isSaved = saved != null && bySaved && holds(saved, entry);
        boolean isStale = isLatest
                && !isSaved
                && ((saved != null && bySaved)
                        ? wasReplacedByDamaged(saved, entry)
                        : replay.damagedPuts.containsKey(TolerantReplay.nameOf(entry.key())));
        if (!isStale && !(bySaved ? isSaved : isLatest)) {
            return false;
        }
        if (entry.space() == Spaces.PARTS) {
            return !HarmedParts.isOwnerRecord(entry.key());
        }
        if (isStale && isRightlyGone(entry)) {
            return false;
        }
        Harm harm = isStale ? Harm.STALE : !bySaved && order < replay.lastGapOrder() ? Harm.MAY_BE_STALE : null;
        harm = entry.hasParts() ? parts.harmTo(entry, harm) : harm;
        if (harm != null) {
            report(entry.key(), harm);
        }
        return harm != Harm.LOST;
    }

    private void report(Slice key, Harm harm) {
        listener.harmedKey(key.space(), key.toBytes(), harm);
    }

    private boolean wasReplacedByDamaged(LiveRecords index, Entry entry) {
        long slot = index.slotOf(entry.key(), index.hash(entry.key()));
        return slot != NONE && !isWholeAt(index, index.positionAt(slot));
    }

    private boolean isWholeAt(LiveRecords index, long position) {
        return index.load(position, probe);
    }

    /** Takes up the damaged write that replaced this record, and tells whether that has expired. */
    private boolean isRightlyGone(Entry entry) {
        DamagedPut replacement = replay.damagedPuts.remove(TolerantReplay.nameOf(entry.key()));
        accountForSavedSlot();
        return replacement != null && hasExpired(replacement);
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
            if (wasLive(key, put)) {
                accountForSavedSlot();
                if (!hasExpired(put)) {
                    report(key, Harm.LOST);
                }
            }
        });
        if (saved != null && replay.metDamage()) {
            for (int database = 0; database < Spaces.DATABASES; database++) {
                unnamedLostKeys += countDamagedSlots(saved, saved.index(database));
            }
        }
    }

    private long countDamagedSlots(LiveRecords records, HashIndex index) {
        long[] count = {0};
        long cursor = 0;
        do {
            cursor = IndexScan.scan(index, cursor, 1 << 16, (hash, address) -> {
                if (!isWholeAt(records, records.log().positionOf(address))) {
                    count[0]++;
                }
            });
        } while (cursor != 0);
        return count[0];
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
        long slot = key.space() == Spaces.PARTS ? NONE : latest.slotOf(key, latest.hash(key));
        if (slot != NONE && latest.load(latest.positionAt(slot), probe) && probe.kind() == RecordLayout.LOST) {
            latest.unlink(slot);
            unnamedLostKeys--;
            report(key, Harm.LOST);
        }
    }
}
