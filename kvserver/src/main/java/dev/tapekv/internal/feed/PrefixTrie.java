package dev.tapekv.internal.feed;

import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Finds what was filed under the prefixes of a key, in a time that does not depend on how much else it holds. */
final class PrefixTrie<T> {
    /** Longer prefixes are cut, so they are found for more keys than have them. */
    private static final int MAX_DEPTH = 128;

    private final List<T> here = new ArrayList<>(0);
    private final Map<Byte, PrefixTrie<T>> children = new HashMap<>(2);

    void add(byte[] prefix, T item) {
        PrefixTrie<T> node = this;
        for (int depth = 0; depth < Math.min(prefix.length, MAX_DEPTH); depth++) {
            node = node.children.computeIfAbsent(prefix[depth], unused -> new PrefixTrie<>());
        }
        node.here.add(item);
    }

    void remove(byte[] prefix, T item) {
        remove(prefix, 0, item);
    }

    /** Returns whether this node is left empty. */
    private boolean remove(byte[] prefix, int depth, T item) {
        if (depth == Math.min(prefix.length, MAX_DEPTH)) {
            here.remove(item);
        } else {
            children.computeIfPresent(
                    prefix[depth], (unused, child) -> child.remove(prefix, depth + 1, item) ? null : child);
        }
        return here.isEmpty() && children.isEmpty();
    }

    void forEachPrefixOf(Slice key, Consumer<T> action) {
        PrefixTrie<T> node = this;
        for (int depth = 0; node != null; depth++) {
            node.here.forEach(action);
            node = depth < key.length() ? node.children.get(key.byteAt(depth)) : null;
        }
    }
}
