package dev.tapekv.internal.range;

import dev.tapekv.Item;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.batch.ScanPage;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A key, and as much of its record as was asked for.
 *
 * @param loadedValue null if it was not asked for, or is too long for its page; only a row with it is shown as an item
 * @param expiresAtMillis 0 for never
 * @param type the media type, empty for none
 * @param collection null for a string
 */
@SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
public record Row(
        byte[] key,
        byte @Nullable [] loadedValue,
        int valueLength,
        long version,
        long expiresAtMillis,
        String type,
        @Nullable Collection collection)
        implements Item {
    /** What a key holds in place of a value. Its type is as {@code TYPE} gives it. */
    public record Collection(String type, long elements) {}

    /** The row of a string. */
    public Row(
            byte[] key,
            byte @Nullable [] loadedValue,
            int valueLength,
            long version,
            long expiresAtMillis,
            String type) {
        this(key, loadedValue, valueLength, version, expiresAtMillis, type, null);
    }

    public static Row ofKey(byte[] key) {
        return new Row(key, null, 0, 0, 0, "");
    }

    /** Returns null if the key was absent. */
    public static @Nullable Row of(byte[] key, Outcome outcome) {
        if (!outcome.existed()) {
            return null;
        }
        byte[] value = outcome.value();
        int length = value == null ? 0 : value.length;
        return new Row(key, value, length, outcome.version(), outcome.expiresAtMillis(), outcome.mediaType());
    }

    public static List<Row> allOf(ScanPage page) {
        return IntStream.range(0, page.keys().size())
                .mapToObj(i -> Objects.requireNonNull(
                        of(page.keys().get(i), page.outcomes().get(i))))
                .toList();
    }

    public boolean isCollection() {
        return collection != null;
    }

    /** What it counts toward the bound on its page. */
    public long pageBytes() {
        return (long) RangeQuery.ROW_OVERHEAD_BYTES + key.length + valueLength;
    }

    public Outcome toOutcome() {
        return new Outcome(true, version, loadedValue, expiresAtMillis, type);
    }

    @Override
    public byte[] value() {
        return Objects.requireNonNull(loadedValue);
    }

    @Override
    public Optional<Instant> expiresAt() {
        return expiresAtMillis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(expiresAtMillis));
    }

    @Override
    public Optional<String> mediaType() {
        return type.isEmpty() ? Optional.empty() : Optional.of(type);
    }

    @Override
    public String toString() {
        return "Item[key of " + key.length + " bytes, value of " + valueLength + " bytes, version " + version + "]";
    }
}
