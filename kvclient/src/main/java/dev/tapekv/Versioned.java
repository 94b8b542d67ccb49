package dev.tapekv;

import java.time.Instant;
import java.util.Optional;

/**
 * A map's value with its metadata, as they were when read.
 *
 * @param value a copy of the stored value
 * @param version as {@link Item#version}; 0 for what a {@link Transaction} has written and not yet committed
 * @param expiresAt when the key expires, if it does
 * @param <V> the type of the value
 */
public record Versioned<V>(V value, long version, Optional<Instant> expiresAt) {}
