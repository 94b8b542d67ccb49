package dev.tapekv.internal.store.repair;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.repair.DamageListener.Harm;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What damage to parts means for the keys that own them, since a part's own key tells a user nothing. */
final class HarmedParts {
    private final LiveRecords records;
    private final Set<Long> ids = new HashSet<>();
    private final Entry value = new Entry();
    private final byte[] piece = new byte[Entry.MAX_INLINE_VALUE_BYTES];
    private boolean unknownHarm;

    /** @param records the best index that there is */
    HarmedParts(LiveRecords records) {
        this.records = records;
    }

    /** An owner record needs no saving: repair writes one for each header. */
    static boolean isOwnerRecord(Slice partKey) {
        return partKey.length() <= PartKey.ID_BYTES;
    }

    /** The latest record of this part is damaged. */
    void add(Slice partKey) {
        if (!isOwnerRecord(partKey)) {
            ids.add(PartKey.longAt(partKey, 0));
        }
    }

    /** Some part may be lost, and nothing tells whose. */
    void addUnknown() {
        unknownHarm = true;
    }

    /**
     * A string is lost with any of its chunks: a mixture of old and new ones was never its value.
     *
     * @param own what damage has done to the header itself
     */
    @Nullable
    Harm harmTo(Entry header, @Nullable Harm own) {
        boolean isString = header.type() == ValueType.STRING;
        if (own == Harm.STALE || ids.contains(header.partsId())) {
            return isString ? Harm.LOST : Harm.INCOMPLETE;
        }
        if (!unknownHarm) {
            return own;
        }
        return isString && !hasAllChunks(header) ? Harm.LOST : Harm.MAY_BE_STALE;
    }

    private boolean hasAllChunks(Entry header) {
        try {
            records.load(header.position(), value);
            value.resolve(records);
            for (int done = 0; done < value.valueLength(); done += piece.length) {
                value.copyValue(done, piece, 0, Math.min(piece.length, value.valueLength() - done));
            }
            return true;
        } catch (DamagedDataException e) {
            return false;
        }
    }
}
