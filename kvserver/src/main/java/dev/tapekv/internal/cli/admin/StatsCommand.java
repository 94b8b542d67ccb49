package dev.tapekv.internal.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cli.tool.RemoteCommand;
import dev.tapekv.internal.remote.Effect;
import dev.tapekv.internal.remote.ServerConnection;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(name = "stats", description = "Print the server's figures, as lines of name:value.")
public final class StatsCommand extends RemoteCommand {
    @Override
    protected int run() throws IOException {
        try (ServerConnection connection = server.connect()) {
            if (!(connection.call(Effect.READS, "INFO".getBytes(UTF_8)) instanceof byte[] info)) {
                throw new TapeKvException("the server's answer to INFO is not text");
            }
            stdio.println(new String(info, UTF_8).replace("\r\n", "\n").strip());
            return DONE;
        }
    }
}
