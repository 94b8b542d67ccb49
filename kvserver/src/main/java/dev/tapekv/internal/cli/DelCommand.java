package dev.tapekv.internal.cli;

import dev.tapekv.KeyValueStore;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "del", description = "Delete a key.")
final class DelCommand extends KeyCommand {
    @Parameters(paramLabel = "KEY")
    String keyArgument;

    @Override
    int run() {
        byte[] key = keyOf(keyArgument);
        try (KeyValueStore store = connect()) {
            return store.delete(key) ? DONE : notFound(key);
        }
    }
}
