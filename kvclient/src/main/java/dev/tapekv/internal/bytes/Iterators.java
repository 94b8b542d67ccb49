package dev.tapekv.internal.bytes;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Streams over iterators that fetch from a store. */
public final class Iterators {
    private Iterators() {}

    /** It promises no size, since others change the store during a pass. */
    public static <T> Spliterator<T> spliterator(Iterator<? extends T> iterator) {
        return new Spliterators.AbstractSpliterator<>(
                Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT) {
            @Override
            public boolean tryAdvance(Consumer<? super T> action) {
                if (!iterator.hasNext()) {
                    return false;
                }
                action.accept(iterator.next());
                return true;
            }

            /** The JDK's way is to buffer ever larger parts, and a store can be larger than the heap. */
            @Override
            public @Nullable Spliterator<T> trySplit() {
                return null;
            }
        };
    }

    public static <T> Stream<T> stream(Iterator<? extends T> iterator) {
        return StreamSupport.stream(spliterator(iterator), false);
    }
}
