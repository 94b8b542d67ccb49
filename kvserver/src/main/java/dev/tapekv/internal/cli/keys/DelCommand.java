package dev.tapekv.internal.cli.keys;

import dev.tapekv.KeyValueStore;
import dev.tapekv.internal.cli.tool.KeyCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "del", description = "Delete a key.")
public final class DelCommand extends KeyCommand {
    @Parameters(paramLabel = "KEY")
    String keyArgument;

    @Override
    protected int run() {
        byte[] key = keyOf(keyArgument);
        try (KeyValueStore store = connect()) {
            return store.delete(key) ? DONE : notFound(key);
        }
    }
}
