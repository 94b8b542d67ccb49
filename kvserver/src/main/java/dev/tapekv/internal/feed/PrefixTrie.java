package dev.tapekv.internal.feed;

import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Finds what was filed under the prefixes of a key, in a time that does not depend on how much else it holds. */
final class PrefixTrie<T> {
    /** Longer prefixes are cut, so they are found for more keys than have them. */
    private static final int MAX_DEPTH = 128;

    private final List<T> here = new ArrayList<>(0);
    /** The children, and the byte that leads to each. Few enough to search, since every written key comes this way. */
    private final List<PrefixTrie<T>> children = new ArrayList<>(0);

    private byte[] labels = {};

    void add(byte[] prefix, T item) {
        PrefixTrie<T> node = this;
        for (int depth = 0; depth < Math.min(prefix.length, MAX_DEPTH); depth++) {
            node = node.childOrNew(prefix[depth]);
        }
        node.here.add(item);
    }

    private PrefixTrie<T> childOrNew(byte label) {
        if (indexOf(label) < 0) {
            labels = Arrays.copyOf(labels, children.size() + 1);
            labels[children.size()] = label;
            children.add(new PrefixTrie<>());
        }
        return children.get(indexOf(label));
    }

    private int indexOf(byte label) {
        int index = children.size() - 1;
        while (index >= 0 && labels[index] != label) {
            index--;
        }
        return index;
    }

    void remove(byte[] prefix, T item) {
        remove(prefix, 0, item);
    }

    /** Returns whether this node is left empty. */
    private boolean remove(byte[] prefix, int depth, T item) {
        if (depth == Math.min(prefix.length, MAX_DEPTH)) {
            here.remove(item);
        } else {
            int index = indexOf(prefix[depth]);
            if (index >= 0 && children.get(index).remove(prefix, depth + 1, item)) {
                children.remove(index);
                System.arraycopy(labels, index + 1, labels, index, children.size() - index);
            }
        }
        return here.isEmpty() && children.isEmpty();
    }

    void forEachPrefixOf(Slice key, Consumer<T> action) {
        PrefixTrie<T> node = this;
        for (int depth = 0; ; depth++) {
            if (!node.here.isEmpty()) {
                node.here.forEach(action);
            }
            int index = depth < key.length() ? node.indexOf(key.byteAt(depth)) : -1;
            if (index < 0) {
                return;
            }
            node = node.children.get(index);
        }
    }
}
