package dev.tapekv.internal.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.cli.tool.ToolCommand;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.transfer.PieceSink;

/** Names each key that an export or import leaves out, on standard error. */
final class SkippedKeys implements PieceSink.Skips {
    private final ToolCommand tool;
    private long count;

    SkippedKeys(ToolCommand tool) {
        this.tool = tool;
    }

    @Override
    public void skipped(int database, byte[] key, String why) {
        skipped(1, Json.quote(new String(key, UTF_8)) + " in database " + database, why);
    }

    void skipped(long keys, String what, String why) {
        count += keys;
        tool.warn("skipped " + what + ": " + why.replaceAll("\\p{Cntrl}", " "));
    }

    long count() {
        return count;
    }
}
