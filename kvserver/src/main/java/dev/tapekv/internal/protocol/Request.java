package dev.tapekv.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.store.format.Slice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * A command's name (argument 0) and arguments, as views of the buffer that they arrived in. They are good until the
 * handler returns: {@link #copy} a request to keep it.
 */
public final class Request {
    public static final int PREFIX_BYTES = 7;

    private static final byte[] NOTHING = {};
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
    private static final int USUAL_ARGUMENTS = 8;
    private static final int MAX_KEPT_ARGUMENTS = 256;
    private static final int EXCERPT_BYTES = 128;

    private byte[] buffer = NOTHING;

    /** Offset and length of each argument. */
    private int[] bounds = new int[2 * USUAL_ARGUMENTS];

    private Slice[] views = {};
    private int count;
    private int database;

    public static Request of(List<byte[]> arguments) {
        return ofSlices(arguments.stream().map(Slice::of).toList());
    }

    public static Request ofSlices(List<Slice> arguments) {
        Request request = new Request();
        request.start(new byte[arguments.stream().mapToInt(Slice::length).sum()]);
        arguments.forEach(argument -> request.append(argument.array(), argument.offset(), argument.length()));
        return request;
    }

    /** Some of the arguments, as a request that shares this one's buffer. */
    public Request part(int first, int partCount) {
        Request part = new Request();
        part.start(buffer);
        part.database = database;
        for (int i = first; i < first + partCount; i++) {
            part.add(bounds[2 * i], length(i));
        }
        return part;
    }

    public void start(byte[] source) {
        if (buffer != source) {
            buffer = source;
        }
        count = 0;
    }

    /** Spares a request of very many arguments the steps of growth. Call it before the first {@link #add}. */
    public void ensureRoomFor(int arguments) {
        if (bounds.length < 2 * arguments) {
            bounds = new int[2 * arguments];
        }
    }

    public void add(int offset, int length) {
        if (2 * count == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * bounds.length);
        }
        bounds[2 * count] = offset;
        bounds[2 * count + 1] = length;
        count++;
    }

    /** Lets go of a buffer that is no longer used, and of whatever a very long request in it made this one grow by. */
    public void forget(byte[] unused) {
        if (buffer == unused) {
            start(NOTHING);
            if (bounds.length > 2 * MAX_KEPT_ARGUMENTS) {
                bounds = new int[2 * USUAL_ARGUMENTS];
            }
        }
        for (Slice view : views) {
            if (view.array() == unused) {
                view.clear();
            }
        }
    }

    /** Says in which database the arguments are keys. */
    public void setDatabase(int number) {
        database = number;
    }

    public int count() {
        return count;
    }

    public int length(int index) {
        return bounds[2 * index + 1];
    }

    /** Different arguments never share a view, so several can be held at once. */
    public Slice arg(int index) {
        assert index < count : "argument " + index + " of " + count;
        Slice view = index < views.length ? views[index] : newView(index);
        return view.wrap(buffer, bounds[2 * index], length(index)).inSpace(database);
    }

    /** Whether the argument is this lower-case word, in any case. */
    public boolean is(int index, String word) {
        if (length(index) != word.length()) {
            return false;
        }
        int offset = bounds[2 * index];
        for (int i = 0; i < word.length(); i++) {
            if (lowerCase(buffer[offset + i]) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** The argument's length and its first {@link #PREFIX_BYTES} in lower case, as one number to compare. */
    public long lowerCasePrefix(int index) {
        int offset = bounds[2 * index];
        int length = length(index);
        int count = Math.min(length, PREFIX_BYTES);
        long word = offset <= buffer.length - Long.BYTES ? (long) WORDS.get(buffer, offset) : lastBytes(offset);
        word &= (1L << (Byte.SIZE * count)) - 1;
        // All bytes at once: the sums set a byte's top bit from 'A' on, and after 'Z'.
        long ascii = word & (0x7F * EACH_BYTE);
        long capitals = (ascii + (0x80 - 'A') * EACH_BYTE) & ~(ascii + (0x7F - 'Z') * EACH_BYTE) & ~word;
        return word
                | ((capitals & (EACH_BYTE << 7)) >>> 2)
                | ((long) Math.min(length, 0xFF) << (Byte.SIZE * PREFIX_BYTES));
    }

    private long lastBytes(int offset) {
        long word = 0;
        for (int i = buffer.length - 1; i >= offset; i--) {
            word = word << Byte.SIZE | (buffer[i] & 0xFF);
        }
        return word;
    }

    /** The argument as a long, or a {@link CommandException}. */
    public long integer(int index) {
        return Decimals.parse(arg(index));
    }

    /** The start of an argument, to quote in an error. */
    public String excerpt(int index) {
        return new String(buffer, bounds[2 * index], Math.min(length(index), EXCERPT_BYTES), UTF_8);
    }

    /** About the heap that a {@link #copy} takes. */
    public long heapBytes() {
        return argumentBytes() + 16L * count + 256;
    }

    public Request copy() {
        Request copy = new Request();
        copy.database = database;
        copy.start(new byte[argumentBytes()]);
        for (int i = 0; i < count; i++) {
            copy.append(buffer, bounds[2 * i], length(i));
        }
        return copy;
    }

    static int lowerCase(byte letter) {
        return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
    }

    private int argumentBytes() {
        int total = 0;
        for (int i = 0; i < count; i++) {
            total += length(i);
        }
        return total;
    }

    private void append(byte[] source, int offset, int length) {
        int end = count == 0 ? 0 : bounds[2 * count - 2] + length(count - 1);
        System.arraycopy(source, offset, buffer, end, length);
        add(end, length);
    }

    private Slice newView(int index) {
        if (index >= MAX_KEPT_ARGUMENTS) {
            return new Slice();
        }
        int known = views.length;
        views = Arrays.copyOf(views, Math.min(Math.max(index + 1, 2 * known), MAX_KEPT_ARGUMENTS));
        for (int i = known; i < views.length; i++) {
            views[i] = new Slice();
        }
        return views[index];
    }
}
