package dev.tapekv.internal.api;

import dev.tapekv.TapeKvException;
import java.util.List;
import java.util.Objects;
import java.util.Spliterator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** What one slice of a scanning procedure found. There is no next cursor after the last slice. */
public record Matches(@Nullable ScanCursor next, List<byte[]> values) {
    public static TapeKvException notCallable(String name) {
        return new TapeKvException(name + " is a scanning procedure: stream its matches");
    }

    /** Fetches each slice when the one before it has been consumed. */
    static Stream<byte[]> stream(Function<ScanCursor, Matches> slice) {
        Supplier<Spliterator<Matches>> slices = () -> Stream.iterate(
                        slice.apply(ScanCursor.START),
                        Objects::nonNull,
                        last -> last.next == null ? null : slice.apply(last.next))
                .spliterator();
        return StreamSupport.stream(slices, Spliterator.ORDERED, false).flatMap(matches -> matches.values.stream());
    }
}
