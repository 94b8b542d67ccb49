package dev.tapekv.internal.cli.keys;

import dev.tapekv.KeyValueStore;
import dev.tapekv.internal.cli.tool.ReadCommand;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Print a key's value, byte for byte.")
public final class GetCommand extends ReadCommand {
    @Parameters(paramLabel = "KEY")
    String keyArgument;

    @Override
    protected int run() throws IOException {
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
