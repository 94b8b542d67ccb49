package dev.tapekv.internal.command.keys;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * A pattern as {@code KEYS} takes it: {@code *}, {@code ?}, {@code [a-c]}, {@code [^a]} and {@code \}, over bytes. One thread
 * at a time may use it.
 *
 * <p>Matching never backtracks. It keeps a bit for each number of elements that the text so far can have matched, and
 * moves 64 of them in a step, so no pattern makes it slow.
 */
public final class Glob {
    static final int MAX_ELEMENTS = 4096;

    private static final int MAX_PATTERN_BYTES = 2 * Limits.MAX_KEY_BYTES;
    private static final int BYTE_VALUES = 256;

    /** The literal start, which most patterns have and which rules out most keys. */
    private final Slice prefix;

    /** Bit {@code n} of a byte's row: whether element {@code n} accepts that byte. */
    private final long[] accepting;

    /** Bit {@code n}: whether a star comes before element {@code n}. */
    private final long[] stars;

    private final long[] reached;
    private final int elementCount;
    private final boolean matchesEmpty;
    private final boolean isPrefixAndStar;

    public Glob(Slice pattern) {
        if (pattern.length() > MAX_PATTERN_BYTES) {
            throw new LimitExceededException("a pattern is limited to " + (MAX_PATTERN_BYTES >> 10) + " KiB");
        }
        Parser parser = new Parser(pattern);
        prefix = parser.literals();
        List<BitSet> elements = new ArrayList<>();
        BitSet starPlaces = new BitSet();
        while (parser.hasMore()) {
            if (parser.skip('*')) {
                starPlaces.set(elements.size());
            } else if (elements.size() < MAX_ELEMENTS) {
                elements.add(parser.element());
            } else {
                throw new LimitExceededException(
                        "a pattern is limited to " + MAX_ELEMENTS + " characters after its first wildcard");
            }
        }
        elementCount = elements.size();
        reached = new long[elementCount / Long.SIZE + 1];
        stars = Arrays.copyOf(starPlaces.toLongArray(), reached.length);
        accepting = new long[BYTE_VALUES * reached.length];
        for (int place = 0; place < elementCount; place++) {
            BitSet bytes = elements.get(place);
            for (int value = bytes.nextSetBit(0); value >= 0; value = bytes.nextSetBit(value + 1)) {
                accepting[value * reached.length + place / Long.SIZE] |= 1L << place;
            }
        }
        isPrefixAndStar = elementCount == 0 && starPlaces.get(0);
        matchesEmpty = pattern.length() == 0 || (pattern.length() == 1 && isPrefixAndStar); // Not "**", as in Redis.
    }

    /** At most, as {@code CommandContext.spend} counts it. */
    public static long workBytesToCompile(Slice pattern) {
        return 4L * BYTE_VALUES * pattern.length();
    }

    /** About the heap that it takes. */
    public long heapBytes() {
        return prefix.array().length + (long) Long.BYTES * accepting.length;
    }

    /** What every match starts with. */
    Slice prefix() {
        return prefix;
    }

    public boolean matches(Slice text) {
        if (text.length() == 0) {
            return matchesEmpty;
        }
        if (!text.startsWith(prefix)) {
            return false;
        }
        if (isPrefixAndStar) {
            return true;
        }
        Arrays.fill(reached, 0);
        reached[0] = 1;
        for (int i = prefix.length(); i < text.length(); i++) {
            if (!advance(text.byteAt(i))) {
                return false;
            }
        }
        return (reached[elementCount / Long.SIZE] & 1L << elementCount) != 0;
    }

    /** The most steps that a byte of text takes. */
    int stepsPerByte() {
        return isPrefixAndStar ? 0 : reached.length;
    }

    /** Returns whether a match is still possible. */
    private boolean advance(byte next) {
        int row = rank(next) * reached.length;
        long carry = 0;
        long any = 0;
        for (int word = 0; word < reached.length; word++) {
            long moving = reached[word] & accepting[row + word];
            reached[word] = moving << 1 | carry | (reached[word] & stars[word]);
            carry = moving >>> (Long.SIZE - 1);
            any |= reached[word];
        }
        return any != 0;
    }

    /** Ranges order bytes as signed numbers, as Redis does on x86. */
    private static int rank(byte value) {
        return value - Byte.MIN_VALUE;
    }

    private static final class Parser {
        private final Slice pattern;
        private int position;

        Parser(Slice pattern) {
            this.pattern = pattern;
        }

        boolean hasMore() {
            return position < pattern.length();
        }

        boolean skip(char wanted) {
            boolean there = isAt(position, wanted);
            position += there ? 1 : 0;
            return there;
        }

        /** Reads up to the first wildcard. */
        Slice literals() {
            byte[] bytes = new byte[pattern.length()];
            int count = 0;
            while (hasMore() && !isAt(position, '*') && !isAt(position, '?') && !isAt(position, '[')) {
                bytes[count++] = literal();
            }
            return new Slice().wrap(bytes, 0, count);
        }

        /** Reads what stands for one byte, and returns the ranks of the bytes that it accepts. */
        BitSet element() {
            BitSet bytes = new BitSet(BYTE_VALUES);
            if (skip('?')) {
                bytes.set(0, BYTE_VALUES);
            } else if (skip('[')) {
                boolean negated = skip('^');
                while (hasMore() && !skip(']')) {
                    addClassMember(bytes);
                }
                bytes.flip(0, negated ? BYTE_VALUES : 0);
            } else {
                bytes.set(rank(literal()));
            }
            return bytes;
        }

        private void addClassMember(BitSet bytes) {
            if (!isAt(position, '\\') && isAt(position + 1, '-') && position + 2 < pattern.length()) {
                int one = rank(pattern.byteAt(position));
                int other = rank(pattern.byteAt(position + 2));
                bytes.set(Math.min(one, other), Math.max(one, other) + 1);
                position += 3;
            } else {
                bytes.set(rank(literal()));
            }
        }

        private byte literal() {
            if (position + 1 < pattern.length()) {
                skip('\\');
            }
            return pattern.byteAt(position++);
        }

        private boolean isAt(int index, char wanted) {
            return index < pattern.length() && pattern.byteAt(index) == wanted;
        }
    }
}
