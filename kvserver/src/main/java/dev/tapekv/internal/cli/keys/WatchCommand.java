package dev.tapekv.internal.cli.keys;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.KeyRange;
import dev.tapekv.WatchStart;
import dev.tapekv.internal.cli.tool.KeyCommand;
import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.json.JsonChange;
import dev.tapekv.internal.remote.RespStore;
import dev.tapekv.internal.watch.ChangePage;
import dev.tapekv.internal.watch.ChangeSource;
import dev.tapekv.internal.watch.RawChange;
import dev.tapekv.internal.watch.WatchQuery;
import dev.tapekv.internal.watch.WatchQuery.Values;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "watch", description = "Print each change as a line of JSON, until Ctrl-C.")
public final class WatchCommand extends KeyCommand {
    @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "Only keys that start with this.")
    String prefixArgument = "";

    @Option(names = "--after", paramLabel = "VERSION", description = "Begin after this version. Default: from now on.")
    @Nullable
    Long after;

    @Option(names = "--contents", description = "Begin with a put for each present key.")
    boolean contents;

    @Override
    protected int run() throws IOException {
        WatchQuery query = new WatchQuery(KeyRange.startingWith(keyOf(prefixArgument)), start(), Values.WHERE_KNOWN);
        try (RespStore store = connect();
                ChangeSource changes = store.changes(query)) {
            JsonGenerator json = Json.FACTORY.createGenerator(stdio.out()).setRootValueSeparator(null);
            while (true) {
                ChangePage page = changes.next();
                for (RawChange change : page.changes()) {
                    print(json, change, page.isResumable());
                }
                json.flush();
            }
        }
    }

    private WatchStart start() {
        if (after == null) {
            return contents ? WatchStart.contents() : WatchStart.now();
        }
        if (contents || after < 0) {
            throw wrongUsage(contents ? "give --after or --contents, not both" : "--after must not be negative");
        }
        return WatchStart.after(after);
    }

    /** The version is a string, since many readers of JSON would round so large a number. */
    private static void print(JsonGenerator json, RawChange change, boolean resumable) throws IOException {
        json.writeStartObject();
        if (resumable) {
            json.writeStringField("version", Long.toString(change.version()));
        }
        json.writeStringField("event", JsonChange.event(change));
        JsonChange.writeFields(json, change);
        json.writeEndObject();
        json.writeRaw('\n');
    }
}
