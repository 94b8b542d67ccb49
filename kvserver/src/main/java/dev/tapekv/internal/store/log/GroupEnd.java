package dev.tapekv.internal.store.log;

import java.util.List;

/**
 * How a group ended.
 *
 * @param excluded pairs of positions, from and up to, that inner groups rolled back
 */
public record GroupEnd(boolean committed, List<Long> excluded) {
    /** Also stands for there being no group. */
    public static final GroupEnd ROLLED_BACK = new GroupEnd(false, List.of());

    static final GroupEnd COMMITTED = new GroupEnd(true, List.of());

    /** Without the ranges that start at this position or later. */
    GroupEnd before(long position) {
        int count = 0;
        while (count < excluded.size() && excluded.get(count) < position) {
            count += 2;
        }
        return new GroupEnd(committed, List.copyOf(excluded.subList(0, count)));
    }
}
