package dev.tapekv.internal.types.members;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.HeapCharge;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The union, intersection or difference of sets and sorted sets. A result that is stored or counted takes flat memory; one
 * that is listed is charged to the connection.
 */
public final class SetAlgebra {
    public enum Operator {
        UNION,
        INTERSECTION,
        DIFFERENCE
    }

    /** How the scores of one member combine. */
    public enum Aggregate {
        SUM,
        MIN,
        MAX;

        double of(double total, double score) {
            return switch (this) {
                case SUM -> zeroIfNaN(total + score);
                case MIN -> score < total ? score : total;
                case MAX -> score > total ? score : total;
            };
        }
    }

    /** A member of a result that is listed. */
    public record Scored(Slice member, double score) {
        public static final Comparator<Scored> BY_SCORE = Comparator.<Scored>comparingDouble(each -> each.score + 0.0)
                .thenComparing(Scored::member, Sorting::compareBytes);
    }

    private record Source(MemberCollection members, double weight) {}

    /** In a union it meets a member once for each source that has it. It returns false to stop. */
    @FunctionalInterface
    private interface Sink {
        boolean accept(Slice member, double score);
    }

    private static final int SOURCE_HEAP_BYTES = 1024;
    private static final int RESULT_HEAP_BYTES = 224;
    private static final int RESULT_WORK_BYTES = 1024;

    private final Keys keys;
    private final Operator operator;
    private final HeapCharge heap;
    private final List<Source> sources = new ArrayList<>();
    private Aggregate aggregate = Aggregate.SUM;

    public SetAlgebra(Keys keys, Operator operator, HeapCharge heap) {
        this.keys = keys;
        this.operator = operator;
        this.heap = heap;
        keys.stopTime(); // All sources are taken at one moment.
    }

    /** Throws a {@code WrongTypeException} unless the key is absent, a set or, if allowed, a sorted set. */
    public void addSource(Slice key, boolean maybeSorted) {
        boolean sorted = maybeSorted && keys.findAny(key) && keys.entry().type() == ValueType.SORTED_SET;
        MemberCollection members = sorted ? new SortedSetValue(keys) : new SetValue(keys);
        members.open(key);
        heap.add(SOURCE_HEAP_BYTES + members.packed.end());
        sources.add(new Source(members, 1));
    }

    public void setWeight(int source, double weight) {
        sources.set(source, new Source(sources.get(source).members(), weight));
    }

    public void setAggregate(Aggregate chosen) {
        aggregate = chosen;
    }

    /** Of an intersection, up to a limit; 0 is none. */
    public long count(long limit) {
        long[] count = {0};
        run((member, score) -> ++count[0] != limit);
        return count[0];
    }

    /** In no order. */
    public List<Scored> list() {
        Map<ByteBuffer, Scored> found = new LinkedHashMap<>();
        run((member, score) -> {
            keys.work().spend(RESULT_WORK_BYTES);
            Slice copy = member.copy();
            int before = found.size();
            found.merge(
                    ByteBuffer.wrap(copy.array()),
                    new Scored(copy, score),
                    (old, more) -> new Scored(old.member(), aggregate.of(old.score(), more.score())));
            heap.add(found.size() > before ? RESULT_HEAP_BYTES + member.length() : 0);
            return true;
        });
        return new ArrayList<>(found.values());
    }

    /** Replaces a key, which may be a source too, and returns the size. It needs no group. */
    public long storeSet(Slice key) {
        SetValue target = new SetValue(keys);
        target.startEmpty(key);
        run((member, score) -> {
            target.add(member);
            return true;
        });
        target.save();
        return target.size();
    }

    /** Like {@link #storeSet}. */
    public long storeSortedSet(Slice key) {
        SortedSetValue target = new SortedSetValue(keys);
        target.startEmpty(key);
        run((member, score) -> {
            double old = operator == Operator.UNION ? target.score(member) : Double.NaN;
            target.replace(member, old, Double.isNaN(old) ? score : aggregate.of(old, score));
            return true;
        });
        target.save();
        return target.size();
    }

    private void run(Sink sink) {
        if (operator != Operator.DIFFERENCE) {
            // The smallest leads an intersection. Valkey adds a union's scores in this order too, which decides their
            // rounding.
            sources.sort(Comparator.comparingLong(source -> source.members().size()));
        }
        for (Source source : operator == Operator.UNION ? sources : sources.subList(0, 1)) {
            for (MemberCursor cursor = source.members().members(); cursor.next(); ) {
                double own = zeroIfNaN(cursor.value().score() * source.weight());
                double score = operator == Operator.UNION ? own : withOthers(cursor.member(), own);
                if (!Double.isNaN(score) && !sink.accept(cursor.member(), score)) {
                    return;
                }
            }
        }
    }

    /** The score that a member of the first source has in the result, or NaN if it is not there. */
    private double withOthers(Slice member, double own) {
        double score = own;
        for (int i = 1; i < sources.size(); i++) {
            Source other = sources.get(i);
            MemberValue value = other.members().find(member);
            if ((value == null) == (operator == Operator.INTERSECTION)) {
                return Double.NaN;
            }
            score = value == null ? score : aggregate.of(score, value.score() * other.weight());
        }
        return score;
    }

    private static double zeroIfNaN(double score) {
        return Double.isNaN(score) ? 0 : score;
    }
}
