package dev.tapekv.internal.command;

import java.util.Arrays;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/** The counts of each command, by its {@linkplain CommandTable#slotOf slot}, and of each error. Only for the actor. */
public final class CommandStats {
    /** Scripts and procedures can make up codes without end. */
    private static final int MAX_ERROR_CODES = 128;

    private static final int MAX_CODE_CHARS = 32;

    /**
     * Those of one command.
     *
     * @param rejected refused before it ran, and not among the calls
     * @param failed ran, and ended in an error
     */
    public record Counts(long calls, long nanos, long rejected, long failed) {}

    final long[] calls = new long[CommandTable.SLOT_COUNT];
    public final long[] nanos = new long[CommandTable.SLOT_COUNT];
    final long[] rejected = new long[CommandTable.SLOT_COUNT];
    final long[] failed = new long[CommandTable.SLOT_COUNT];
    private final SortedMap<String, Long> errors = new TreeMap<>();

    /** The first word of an error, or {@code ERR} if that is not in capitals. */
    static String codeOf(String errorLine) {
        int end = 0;
        while (end < errorLine.length() && errorLine.charAt(end) >= 'A' && errorLine.charAt(end) <= 'Z') {
            end++;
        }
        boolean isWord = end == errorLine.length() || errorLine.charAt(end) == ' ';
        return isWord && end > 0 && end <= MAX_CODE_CHARS ? errorLine.substring(0, end) : "ERR";
    }

    void countError(String code) {
        errors.merge(errors.size() < MAX_ERROR_CODES || errors.containsKey(code) ? code : "ERR", 1L, Long::sum);
    }

    /** Those that have been sent, by name. */
    public SortedMap<String, Counts> commands(CommandTable table) {
        SortedMap<String, Counts> used = new TreeMap<>();
        for (int slot = 0; slot < CommandTable.SLOT_COUNT; slot++) {
            Command command = table.at(slot);
            if (command != null && calls[slot] + rejected[slot] + failed[slot] > 0) {
                used.put(command.name(), new Counts(calls[slot], nanos[slot], rejected[slot], failed[slot]));
            }
        }
        return used;
    }

    public SortedMap<String, Long> errors() {
        return Collections.unmodifiableSortedMap(errors);
    }

    public void reset() {
        Arrays.fill(calls, 0);
        Arrays.fill(nanos, 0);
        Arrays.fill(rejected, 0);
        Arrays.fill(failed, 0);
        errors.clear();
    }
}
