package dev.tapekv.internal.types;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Decimals;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What can be done to a value that is a string of bytes, through the lock and the entry of one {@link Keys}.
 */
public final class Strings {
    private static final byte[] NOTHING = {};

    /** A changed value up to this size is built in a buffer that is kept. */
    private static final int MAX_KEPT_BYTES = Entry.MAX_INLINE_VALUE_BYTES;

    private final Keys keys;
    private final Entry entry;
    private final Slice changed = new Slice();
    private byte[] kept = NOTHING;
    private @Nullable Bits bits;

    public Strings(Keys keys) {
        this.keys = keys;
        this.entry = keys.entry();
    }

    public Bits bits() {
        if (bits == null) {
            bits = new Bits(keys, this);
        }
        return bits;
    }

    /**
     * Whether the key that was just looked up meets a condition.
     *
     * @param expected matters only for {@link SetCondition#IF_EQUAL}
     */
    public boolean meets(SetCondition condition, boolean found, Slice expected) {
        return switch (condition) {
            case ALWAYS -> true;
            case IF_ABSENT -> !found;
            case IF_PRESENT -> found;
            case IF_EQUAL -> found && hasValue(expected);
        };
    }

    private boolean hasValue(Slice expected) {
        if (entry.valueLength() != expected.length()) {
            return false;
        }
        if (!entry.isLarge()) {
            return expected.sameBytes(entry.value());
        }
        byte[] part = buffer(MAX_KEPT_BYTES);
        for (int done = 0; done < expected.length(); done += MAX_KEPT_BYTES) {
            int count = Math.min(MAX_KEPT_BYTES, expected.length() - done);
            int offset = expected.offset() + done;
            entry.copyValue(done, part, 0, count);
            if (!Arrays.equals(part, 0, count, expected.array(), offset, offset + count)) {
                return false;
            }
        }
        return true;
    }

    /** Whether a put would replace a value, which is not read. A damaged one counts. */
    public boolean wouldReplace(Slice key) {
        return keys.writer().contains(key);
    }

    /** Replaces the value, expiry and media type. Returns the new version. */
    public long put(Slice key, Slice value) {
        return keys.writer().put(key, value);
    }

    /** Likewise, but if the moment has passed it deletes the key, and returns {@link Keys#DELETED}. */
    public long put(Slice key, Slice value, long expiresAtMillis, @Nullable Slice mediaType) {
        if (expiresAtMillis != Keys.NEVER && expiresAtMillis <= keys.writer().now()) {
            keys.delete(key);
            return Keys.DELETED;
        }
        return keys.writer().put(key, value, expiresAtMillis, mediaType);
    }

    /** Gives the key that was just looked up a value derived from its own. Its expiry and media type stay. */
    public void update(Slice key, boolean found, Slice value) {
        if (found) {
            keys.writer().put(key, value, entry.expiresAtMillis(), entry.mediaType());
        } else {
            put(key, value);
        }
    }

    /** 0 if the key is absent. */
    public int length(Slice key) {
        return keys.find(key) ? entry.valueLength() : 0;
    }

    /** Adds to a value that is an integer in decimal, or absent. Returns the sum. */
    public long increment(Slice key, long increment) {
        boolean found = keys.find(key);
        if (found && entry.isLarge()) {
            throw CommandException.notAnInteger();
        }
        long sum;
        try {
            sum = Math.addExact(found ? Decimals.parse(entry.value()) : 0, increment);
        } catch (ArithmeticException e) {
            throw new CommandException("ERR increment or decrement would overflow");
        }
        byte[] digits = buffer(Decimals.MAX_BYTES);
        update(key, found, changed.wrap(digits, 0, Decimals.write(sum, digits, 0)));
        return sum;
    }

    /** Returns the new length. {@code quota} is charged for it meanwhile. */
    public int append(Slice key, Slice suffix, MemoryQuota quota) {
        boolean found = keys.find(key);
        return overwrite(key, found, found ? entry.valueLength() : 0, suffix, quota);
    }

    /** Lays {@code patch} over the value, with zeros in any gap, and otherwise is like {@link #append}. */
    public int setRange(Slice key, long offset, Slice patch, MemoryQuota quota) {
        return patch.length() == 0 ? length(key) : overwrite(key, keys.find(key), offset, patch, quota);
    }

    private int overwrite(Slice key, boolean found, long offset, Slice patch, MemoryQuota quota) {
        if (offset > Limits.MAX_VALUE_BYTES - patch.length()) {
            throw new CommandException("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        int oldLength = found ? entry.valueLength() : 0;
        int newLength = Math.max(oldLength, (int) offset + patch.length());
        if (keys.writer().patch(key, found ? entry : null, (int) offset, patch)) {
            keys.work().spend(patch.length() + Math.max(0, offset - oldLength));
            return newLength;
        }
        keys.work().spend(newLength);
        quota.reserve(newLength);
        try {
            byte[] value = buffer(newLength);
            if (found) {
                entry.copyValue(0, value, 0, oldLength);
            }
            Arrays.fill(value, oldLength, Math.max(oldLength, (int) offset), (byte) 0);
            System.arraycopy(patch.array(), patch.offset(), value, (int) offset, patch.length());
            update(key, found, changed.wrap(value, 0, newLength));
        } finally {
            changed.clear();
            quota.release(newLength);
        }
        return newLength;
    }

    private byte[] buffer(int bytes) {
        if (bytes > MAX_KEPT_BYTES) {
            return new byte[bytes];
        }
        if (kept.length < bytes) {
            kept = new byte[Math.min(2 * bytes, MAX_KEPT_BYTES)];
        }
        return kept;
    }
}
