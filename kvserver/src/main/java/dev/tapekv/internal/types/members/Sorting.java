package dev.tapekv.internal.types.members;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.HeapCharge;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.list.ListValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorts the elements of a list, set or sorted set in memory, by themselves or by other keys that they name. */
public final class Sorting {
    /** The pattern that gives the element. */
    public static final Slice ELEMENT_ITSELF = Slice.of("#");

    private static final int ITEM_HEAP_BYTES = 112;
    private static final int COMPARISON_WORK_BYTES = 32;

    private record Item(Slice element, @Nullable Slice text, double number) {}

    private final Keys keys;
    private final HeapCharge heap;
    private final HashValue hash;

    public Sorting(Keys keys, HeapCharge heap) {
        this.keys = keys;
        this.heap = heap;
        keys.stopTime(); // A key that gives a weight must still be there to give a value.

        hash = new HashValue(keys);
    }

    static int compareBytes(Slice one, Slice other) {
        return Arrays.compareUnsigned(
                one.array(),
                one.offset(),
                one.offset() + one.length(),
                other.array(),
                other.offset(),
                other.offset() + other.length());
    }

    /** Whether a pattern names a key for each element. */
    public static boolean hasStar(Slice pattern) {
        return indexOf(pattern, 0, "*") >= 0;
    }

    /** Copies of a key's elements in its own order, limited as by {@link RankRange#limit}. */
    public List<Slice> elementsOf(Slice key, long offset, long limit, boolean reverse) {
        List<Slice> elements = new ArrayList<>();
        ValueType type = keys.findAny(key) ? keys.entry().type() : ValueType.SET;
        if (type == ValueType.LIST) {
            ListValue list = new ListValue(keys);
            list.open(key);
            RankRange page = new RankRange(0, list.length()).limit(offset, limit);
            page = reverse ? page.mirrored(list.length()) : page;
            if (page.count() > 0) {
                list.range(page, element -> {
                    heap.add(ITEM_HEAP_BYTES + element.length());
                    elements.add(Slice.of(element.toBytes()));
                });
            }
            if (reverse) {
                Collections.reverse(elements);
            }
            return elements;
        }
        MemberCollection members = type == ValueType.SORTED_SET ? new SortedSetValue(keys) : new SetValue(keys);
        members.open(key);
        RankRange page = new RankRange(0, members.size()).limit(offset, limit);
        for (MemberCursor cursor = members.members(page.first(), page.count(), reverse); cursor.next(); ) {
            elements.add(keep(cursor.member()));
        }
        return elements;
    }

    private Slice keep(Slice bytes) {
        heap.add(ITEM_HEAP_BYTES + bytes.length());
        return bytes.copy();
    }

    /** Sorts by what a pattern gives in {@link #lookUp} or, without one, by the elements. */
    public List<Slice> sort(
            List<Slice> elements, @Nullable Slice by, int database, boolean asText, boolean descending) {
        List<Item> items = new ArrayList<>(elements.size());
        int comparisonsEach = Integer.SIZE - Integer.numberOfLeadingZeros(elements.size());
        for (Slice element : elements) {
            Slice weight = by == null ? element : lookUp(by, element, database);
            int comparedBytes = element.length() + (weight == null ? 0 : weight.length());
            keys.work().spend((long) comparisonsEach * (COMPARISON_WORK_BYTES + comparedBytes / 8));
            if (asText) {
                items.add(new Item(element, weight, 0));
                heap.add(by == null || weight == null ? 0 : ITEM_HEAP_BYTES + weight.length());
            } else {
                items.add(new Item(element, null, weight == null ? 0 : numberIn(weight)));
            }
        }
        Comparator<Item> order = asText
                ? Comparator.comparing(Item::text, Comparator.nullsFirst(Sorting::compareBytes))
                : Comparator.comparingDouble(Item::number).thenComparing(Item::element, Sorting::compareBytes);
        items.sort(descending ? order.reversed() : order);
        return items.stream().map(Item::element).toList();
    }

    private static double numberIn(Slice text) {
        double number = Doubles.parseOrNaN(text);
        if (Double.isNaN(number)) {
            throw new CommandException("ERR One or more scores can't be converted into double");
        }
        return number + 0.0;
    }

    /**
     * What a pattern gives for an element, in a copy: for {@code #} the element, for {@code a*b} the string at
     * the key that has the element in place of the star, and for {@code a*b->c} the field {@code c} of a hash there. Null
     * if there is none.
     */
    public @Nullable Slice lookUp(Slice pattern, Slice element, int database) {
        keys.work().spend((long) CollectionHeader.READ_WORK_BYTES + pattern.length() + element.length());
        if (pattern.sameBytes(ELEMENT_ITSELF)) {
            return element;
        }
        int star = indexOf(pattern, 0, "*");
        if (star < 0) {
            return null;
        }
        int arrow = indexOf(pattern, star + 1, "->");
        int keyEnd = arrow < 0 || arrow + 2 == pattern.length() ? pattern.length() : arrow;
        if (keyEnd - 1 + element.length() > Limits.MAX_KEY_BYTES) {
            return null;
        }
        Slice key = new PartKey()
                .add(pattern.array(), pattern.offset(), star)
                .add(element)
                .add(pattern.array(), pattern.offset() + star + 1, keyEnd - star - 1)
                .slice()
                .inSpace(database);
        Entry entry = keys.entry();
        if (!keys.findAny(key) || entry.type() != (keyEnd == arrow ? ValueType.HASH : ValueType.STRING)) {
            return null;
        }
        if (keyEnd != arrow) {
            return Slice.of(entry.copyValue());
        }
        hash.open(key);
        MemberValue value = hash.find(
                new Slice().wrap(pattern.array(), pattern.offset() + arrow + 2, pattern.length() - arrow - 2));
        return value == null ? null : value.value().copy();
    }

    private static int indexOf(Slice pattern, int from, String wanted) {
        for (int i = from; i + wanted.length() <= pattern.length(); i++) {
            if (pattern.byteAt(i) == wanted.charAt(0)
                    && pattern.byteAt(i + wanted.length() - 1) == wanted.charAt(wanted.length() - 1)) {
                return i;
            }
        }
        return -1;
    }
}
