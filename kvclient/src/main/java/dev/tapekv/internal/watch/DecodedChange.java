package dev.tapekv.internal.watch;

import dev.tapekv.Change;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decodes on demand, so that a listener can catch what a codec throws, and pays only for what it reads. */
public record DecodedChange<K, V>(RawChange raw, Function<byte[], K> keys, Function<byte[], V> values)
        implements Change<K, V> {
    @Override
    public Kind kind() {
        return raw.kind();
    }

    @Override
    public @Nullable K key() {
        return raw.kind() == Kind.CLEAR ? null : keys.apply(raw.key());
    }

    @Override
    public @Nullable V value() {
        byte[] value = raw.value();
        return value == null ? null : values.apply(value);
    }

    @Override
    public Optional<String> type() {
        return raw.type().isEmpty() ? Optional.empty() : Optional.of(raw.type());
    }

    @Override
    public long version() {
        return raw.version();
    }

    @Override
    public Optional<Instant> expiresAt() {
        return raw.expiresAtMillis() == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(raw.expiresAtMillis()));
    }

    @Override
    public boolean endsTransaction() {
        return raw.endsTransaction();
    }

    @Override
    public String toString() {
        return "Change[" + kind() + ", key of " + raw.key().length + " bytes, version " + version() + "]";
    }
}
