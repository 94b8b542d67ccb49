package dev.tapekv.internal.cli.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.KeyRange;
import dev.tapekv.KeyValueStore;
import dev.tapekv.internal.cli.tool.KeyText;
import dev.tapekv.internal.cli.tool.ReadCommand;
import java.io.IOException;
import java.util.Base64;
import java.util.Iterator;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "scan", description = "List keys in order, one a line.")
public final class ScanCommand extends ReadCommand {
    @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "Only keys that start with this.")
    String prefixArgument = "";

    @Option(names = "--from", paramLabel = "KEY", description = "Only keys from this one on.")
    String fromArgument = "";

    @Option(names = "--to", paramLabel = "KEY", description = "Only keys below this one.")
    String toArgument = "";

    @Option(names = "--reverse", description = "The greatest key first. The bounds mean the same.")
    boolean reverse;

    @Option(
            names = {"-0", "--null"},
            description = "End each key with a zero byte, for xargs -0.")
    boolean nullSeparated;

    @Override
    protected int run() throws IOException {
        byte[] prefix = keyOf(prefixArgument);
        byte[] from = keyOf("--from", fromArgument);
        byte[] to = keyOf("--to", toArgument);
        KeyRange whole = KeyRange.startingWith(prefix);
        KeyRange bounded = whole.intersect(KeyRange.between(from, to.length == 0 ? null : to));
        KeyRange range = reverse ? bounded.reversed() : bounded;
        int separator = nullSeparated ? 0 : '\n';
        try (KeyValueStore store = open();
                // A prefix alone works on a server without ordered keys too.
                Stream<byte[]> keys = range.equals(whole) ? store.keys(prefix) : store.keys(range)) {
            for (Iterator<byte[]> each = keys.iterator(); each.hasNext(); ) {
                stdio.out().write(printed(each.next(), separator));
                stdio.out().write(separator);
            }
            return DONE;
        }
    }

    /** A key that holds the separator is quoted, or the next program would take its halves for two other keys. */
    private byte[] printed(byte[] key, int separator) {
        if (base64) {
            return Base64.getEncoder().encode(key);
        }
        boolean quoted = stdio.outIsTerminal() && !KeyText.isPlain(key);
        for (byte value : key) {
            quoted |= value == separator;
        }
        return quoted ? KeyText.quote(key).getBytes(UTF_8) : key;
    }
}
