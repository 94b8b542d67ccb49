package dev.tapekv.internal.cli.keys;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.cli.tool.KeyCommand;
import dev.tapekv.internal.json.EntryFields;
import dev.tapekv.internal.remote.RespStore;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "put", description = "Store a value.", footer = "%nWrite -- before a key or value that starts with -.")
public final class PutCommand extends KeyCommand {
    @Parameters(index = "0", paramLabel = "KEY")
    String keyArgument;

    @Parameters(index = "1", arity = "0..1", paramLabel = "VALUE", description = "Default: all of standard input.")
    @Nullable
    String valueArgument;

    @Option(names = "--ttl", paramLabel = "SECONDS", description = "Let the key expire.")
    @Nullable
    Long ttlSeconds;

    @Option(names = "--content-type", paramLabel = "TYPE", description = "What HTTP serves the value as.")
    String mediaType = "";

    @Override
    protected int run() throws IOException {
        if (ttlSeconds != null && ttlSeconds < 1) {
            throw wrongUsage("--ttl must be at least 1 second");
        }
        if (!EntryFields.isMediaType(mediaType)) {
            throw wrongUsage("--content-type must be at most 255 characters of printable ASCII");
        }
        byte[] key = keyOf(keyArgument);
        try (RespStore store = connect()) {
            byte[] value = valueArgument != null ? valueOf(valueArgument) : readInput();
            long ttlMillis = ttlSeconds == null ? 0 : SECONDS.toMillis(ttlSeconds);
            send(store, List.of(Operation.put(key, value).withTtl(ttlMillis).withMediaType(mediaType)));
            return DONE;
        }
    }

    /** A plain put goes as {@code SET}, which takes the least of the server's heap for a large value. */
    public static void send(RespStore store, List<Operation> puts) {
        Operation first = puts.get(0);
        if (puts.size() == 1
                && first.ttlMillis() == 0
                && first.expiresAtMillis() == 0
                && first.mediaType().isEmpty()) {
            store.put(first.key(), first.value());
        } else {
            store.apply(puts);
        }
    }

    private byte[] readInput() throws IOException {
        byte[] value = stdio.in().readNBytes(Limits.MAX_VALUE_BYTES);
        if (value.length == Limits.MAX_VALUE_BYTES && stdio.in().read() >= 0) {
            throw new LimitExceededException("standard input is past a value's limit of 64 MiB");
        }
        return value;
    }
}
