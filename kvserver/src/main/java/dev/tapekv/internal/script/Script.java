package dev.tapekv.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.format.Slice;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/**
 * A script's text, as a client sent it.
 *
 * @param sha the SHA-1 of the source, in lower-case hexadecimal
 * @param code the source without a first line such as {@code #!lua flags=no-writes}, but with that line's break
 */
record Script(String sha, Slice source, Slice code, boolean readOnly) {
    static final int MAX_BYTES = 4 << 20;

    private static final int OVERHEAD_BYTES = 512;
    private static final Slice SHEBANG = Slice.of("#!");

    /** All but the first concern features of Redis that have no counterpart here. */
    private static final Set<String> FLAGS =
            Set.of("no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys");

    /** Copies the text. */
    static Script parse(Slice text) {
        if (text.length() > MAX_BYTES) {
            throw new LimitExceededException("a script is limited to " + (MAX_BYTES >> 20) + " MiB");
        }
        Slice source = text.copy();
        if (!source.startsWith(SHEBANG)) {
            return new Script(sha1(source), source, source, false);
        }
        int end = 0;
        while (end < source.length() && source.byteAt(end) != '\n') {
            end++;
        }
        if (end == source.length()) {
            throw new CommandException("ERR Invalid script shebang");
        }
        boolean readOnly = declaresNoWrites(new String(source.array(), 0, end, UTF_8));
        return new Script(sha1(source), source, new Slice().wrap(source.array(), end, source.length() - end), readOnly);
    }

    static String sha1(Slice bytes) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-1");
            digest.update(bytes.array(), bytes.offset(), bytes.length());
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-1", e);
        }
    }

    long heapBytes() {
        return (long) source.length() + OVERHEAD_BYTES;
    }

    private static boolean declaresNoWrites(String shebang) {
        List<String> words = List.of(shebang.strip().split("\\s+", -1));
        if (!words.get(0).equals("#!lua")) {
            throw new CommandException("ERR Could not find scripting engine '"
                    + excerpt(words.get(0).substring(2)) + "'");
        }
        boolean noWrites = false;
        for (String option : words.subList(1, words.size())) {
            if (!option.startsWith("flags=")) {
                throw new CommandException("ERR Unknown lua shebang option: " + excerpt(option));
            }
            for (String flag : option.substring("flags=".length()).split(",", -1)) {
                if (!flag.isEmpty() && !FLAGS.contains(flag)) {
                    throw new CommandException("ERR Unexpected flag in script shebang: " + excerpt(flag));
                }
                noWrites |= flag.equals("no-writes");
            }
        }
        return noWrites;
    }

    private static String excerpt(String word) {
        return word.substring(0, Math.min(word.length(), 128));
    }
}
