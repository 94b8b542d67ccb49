package dev.tapekv.internal.types.collection;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.Keys;
import java.util.function.Consumer;

/**
 * A collection's own record: {@link #open} it, change it and its parts, and {@link #save} it, all in one group. It is a
 * copy, so other lookups leave it alone. One thread reuses an instance, and it allocates nothing.
 */
public final class CollectionHeader {
    /** What reading or writing a part costs, beyond its bytes, in the measure of {@link WorkLimit}. */
    public static final int READ_WORK_BYTES = 256;

    public static final int WRITE_WORK_BYTES = 512;

    public static final int NO_TAG = 0;

    private final Keys keys;
    private final ValueType type;
    private final PackedElements packed = new PackedElements();
    private final PartKey partKey = new PartKey();
    private Slice key = new Slice();
    private long partsId;
    private long expiresAtMillis;

    public CollectionHeader(Keys keys, ValueType type) {
        this.keys = keys;
        this.type = type;
    }

    /** How many elements the record of a collection counts. */
    public static long countOf(Entry collection) {
        PackedElements header = new PackedElements();
        header.load(collection.value());
        return header.count();
    }

    /** For when the parts are fewer than the header counts. */
    public static DamagedDataException missingPart() {
        return new DamagedDataException(
                "an element of the collection is missing; scan what is left, or delete the key");
    }

    /**
     * Returns whether the key is present; if not, this is an empty, packed collection. The slice must stay as it is until
     * {@link #save}. Throws a {@code WrongTypeException} if the key holds another type.
     */
    public boolean open(Slice owner) {
        startEmpty(owner);
        if (!keys.find(owner, type)) {
            return false;
        }
        loadFound(owner);
        return true;
    }

    /** Takes over the record that was just found, to be saved under a key. */
    void loadFound(Slice owner) {
        key = owner;
        Entry entry = keys.entry();
        packed.load(entry.value());
        partsId = entry.partsId();
        expiresAtMillis = entry.expiresAtMillis();
    }

    /** Starts a collection that {@link #save} puts in place of whatever the key holds. Until then, its parts need no group. */
    public void startEmpty(Slice owner) {
        key = owner;
        expiresAtMillis = Keys.NEVER;
        clear();
    }

    /** Forgets all elements, and leaves the parts to the sweeper. The expiry stays. */
    public void clear() {
        packed.clear();
        packed.setCount(0);
        partsId = PartKey.NO_PARTS;
    }

    public long count() {
        return packed.count();
    }

    public void addToCount(long change) {
        packed.setCount(packed.count() + change);
    }

    /** The elements of a packed collection; once it has parts, whatever else its type keeps in the header. */
    public PackedElements packed() {
        return packed;
    }

    public boolean isPacked() {
        return partsId == PartKey.NO_PARTS;
    }

    public long partsId() {
        return partsId;
    }

    /** Takes a new id for parts. The caller moves the packed elements there. */
    public void startParts() {
        partsId = keys.writer().newParts(key);
    }

    /** Starts the key of a part, in a builder that the next call reuses. */
    public PartKey partKey() {
        return partKey.of(partsId);
    }

    public void putPart(Slice part, Slice value) {
        keys.work().spend((long) WRITE_WORK_BYTES + part.length() + value.length());
        keys.writer().put(part, value);
    }

    /** Puts the value of the part that was just found. */
    public void putFoundPart(Slice part) {
        keys.work().spend((long) WRITE_WORK_BYTES + part.length() + keys.entry().valueLength());
        keys.writer().putCopy(part, keys.entry(), Keys.NEVER);
    }

    /** Returns whether it was present. */
    public boolean deletePart(Slice part) {
        keys.work().spend(WRITE_WORK_BYTES + part.length());
        return keys.writer().delete(part);
    }

    /** Looks a part up, into {@link Keys#entry}. */
    public boolean findPart(Slice part) {
        keys.work().spend(READ_WORK_BYTES + part.length());
        return load(keys, part);
    }

    /** A part is no key, so it does not count as a hit or a miss. */
    public static boolean load(Keys keys, Slice part) {
        boolean found = keys.reader().get(part, keys.entry());
        keys.work().spend(found ? keys.entry().valueLength() : 0);
        return found;
    }

    /**
     * Whether the tree lacks an element, because its record is too damaged to name it. Call it while the count is right.
     *
     * @param tag that of one part for each element, or {@link #NO_TAG} if all parts are elements
     */
    public boolean lacksParts(int tag) {
        return keys.reader().unreadableKeys(Spaces.PARTS) > 0 && countParts(tag) != count();
    }

    /** Those that have a tag, or with {@link #NO_TAG} all but the owner record. */
    public long countParts(int tag) {
        Slice from = new PartKey().of(partsId).addByte(tag).slice();
        PartKey to = tag == NO_TAG
                ? new PartKey().of(partsId + 1)
                : new PartKey().of(partsId).addByte(tag + 1);
        return keys.reader().count(from, to.slice());
    }

    /** For a repair, which has no limit on its work. The visitor may write. */
    public void visitParts(int tag, Consumer<Slice> visitor) {
        for (PartCursor parts = PartCursor.ofTag(keys, partsId, tag, false, Long.MAX_VALUE); parts.next(); ) {
            keys.work().reset();
            visitor.accept(parts.key());
        }
    }

    /** Unless it is present. */
    public void addEmptyPart(Slice part) {
        if (!findPart(part)) {
            putPart(part, new Slice());
        }
    }

    /** For those who go by the tree: it would pass over such an element in silence, and give wrong ranks. */
    public void requireAllParts(int tag) {
        if (lacksParts(tag)) {
            throw missingPart();
        }
    }

    /** Writes the header, or deletes the key if the count is 0. Call it after any change, and only then. */
    public void save() {
        if (count() == 0) {
            keys.delete(key);
        } else {
            saveEvenIfEmpty();
        }
    }

    public void saveEvenIfEmpty() {
        keys.writer().putHeader(key, type, partsId, packed.value(), expiresAtMillis);
    }
}
