package dev.tapekv.internal.cli.tool;

import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.api.AbstractStore;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that only reads, and so can do without a server. */
public abstract class ReadCommand extends KeyCommand {
    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Read this store's folder instead of asking a server. It may be in use.")
    @Nullable
    Path data;

    public AbstractStore open() {
        if (data == null) {
            return connect();
        }
        if (spec.commandLine().getParseResult().hasMatchedOption("--url")) {
            throw wrongUsage("give --data or --url, not both");
        }
        return (AbstractStore) EmbeddedStore.builder(data).readOnly(true).open();
    }
}
