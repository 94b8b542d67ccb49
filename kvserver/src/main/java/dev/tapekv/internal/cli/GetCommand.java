package dev.tapekv.internal.cli;

import dev.tapekv.KeyValueStore;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Print a key's value, byte for byte.")
final class GetCommand extends ReadCommand {
    @Parameters(paramLabel = "KEY")
    String keyArgument;

    @Override
    int run() throws IOException {
        byte[] key = keyOf(keyArgument);
        try (KeyValueStore store = open()) {
            byte[] value = store.get(key);
            if (value == null) {
                return notFound(key);
            }
            stdio.out().write(value);
            if (stdio.outIsTerminal() && (value.length == 0 || value[value.length - 1] != '\n')) {
                stdio.println("");
            }
            return DONE;
        }
    }
}
