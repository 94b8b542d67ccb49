package dev.tapekv.internal.types;

import java.util.ArrayList;
import java.util.List;

/** The longest common subsequence of two strings, as the runs of bytes that make it up, last first. */
public final class CommonSubsequence {
    /** Bytes that are adjacent in both strings. */
    public record Run(int startInFirst, int startInSecond, int length) {}

    private final byte[] bytes;
    private final List<Run> runs = new ArrayList<>();

    /** It takes {@link #tableBytes} of the heap meanwhile. */
    public CommonSubsequence(byte[] first, byte[] second) {
        int width = second.length + 1;
        int[] lengths = new int[(first.length + 1) * width];
        for (int i = 1; i <= first.length; i++) {
            for (int j = 1, at = i * width + 1; j < width; j++, at++) {
                lengths[at] = first[i - 1] == second[j - 1]
                        ? lengths[at - width - 1] + 1
                        : Math.max(lengths[at - width], lengths[at - 1]);
            }
        }
        bytes = new byte[lengths[lengths.length - 1]];
        for (int i = first.length, j = second.length, left = bytes.length; left > 0; ) {
            int length = 0;
            for (; i > 0 && j > 0 && first[i - 1] == second[j - 1]; length++, j--) {
                bytes[--left] = first[--i];
            }
            if (length > 0) {
                runs.add(new Run(i, j, length));
            } else if (lengths[(i - 1) * width + j] > lengths[i * width + j - 1]) {
                i--;
            } else {
                j--;
            }
        }
    }

    public static long tableBytes(int firstLength, int secondLength) {
        return (firstLength + 1L) * (secondLength + 1L) * Integer.BYTES;
    }

    public byte[] bytes() {
        return bytes;
    }

    public List<Run> runs() {
        return runs;
    }
}
