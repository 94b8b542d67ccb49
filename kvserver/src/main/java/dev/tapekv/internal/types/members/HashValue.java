package dev.tapekv.internal.types.members;

import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Decimals;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;

/** A hash: its members are its fields. While it is packed, they keep the order in which they came. */
public final class HashValue extends MemberCollection {
    private final byte[] digits = new byte[Decimals.MAX_BYTES];
    private final Slice number = new Slice();

    public HashValue(Keys keys) {
        super(keys, ValueType.HASH);
    }

    /** Returns whether the field is new. */
    public boolean put(Slice field, Slice value) {
        return store(field, value);
    }

    public boolean putIfAbsent(Slice field, Slice value) {
        return !contains(field) && store(field, value);
    }

    /** Adds to a field that is an integer in decimal, or absent. Returns the sum. */
    public long increment(Slice field, long increment) {
        MemberValue old = find(field);
        long sum;
        try {
            sum = Math.addExact(old == null ? 0 : integerIn(old), increment);
        } catch (ArithmeticException e) {
            throw new CommandException("ERR increment or decrement would overflow");
        }
        store(field, number.wrap(digits, 0, Decimals.write(sum, digits, 0)));
        return sum;
    }

    private static long integerIn(MemberValue value) {
        if (value.valueLength() > Decimals.MAX_BYTES) {
            throw notAnInteger();
        }
        try {
            return Decimals.parse(value.value());
        } catch (CommandException e) {
            throw notAnInteger();
        }
    }

    private static CommandException notAnInteger() {
        return new CommandException("ERR hash value is not an integer");
    }
}
