package dev.tapekv.internal.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cli.tool.RemoteCommand;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.remote.Effect;
import dev.tapekv.internal.remote.ServerConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "cluster",
        description = "Show or change the members of a cluster, through any of them.",
        subcommands = {ClusterCommand.Status.class, ClusterCommand.Add.class, ClusterCommand.Remove.class})
public final class ClusterCommand {
    @Command(name = "status", description = "List the members, with their roles and lag.")
    static final class Status extends RemoteCommand {
        @Override
        protected int run() throws IOException {
            if (send(server.connect(), Effect.READS, "STATUS") instanceof byte[] table) {
                stdio.out().write(table);
            }
            return DONE;
        }
    }

    @Command(name = "add", description = "Add a member that is running and waits, and return when it has caught up.")
    static final class Add extends RemoteCommand {
        private static final Duration COPY_TIMEOUT = Duration.ofDays(1);

        @Parameters(paramLabel = MemberAddress.FORM, description = "The new member, as in its --cluster.")
        String item;

        @Override
        protected int run() throws IOException {
            MemberAddress newcomer;
            try {
                newcomer = MemberAddress.parse(item.strip());
            } catch (IllegalArgumentException e) {
                throw wrongUsage(String.valueOf(e.getMessage()));
            }
            // The usual timeout finds a member that does not answer, before the long one would wait for it.
            send(server.connect(), Effect.READS, "STATUS");
            send(server.connect(COPY_TIMEOUT), Effect.WRITES, "ADD", newcomer.toString());
            stdio.println("Added " + newcomer.id());
            return DONE;
        }
    }

    @Command(name = "remove", description = "Remove a member. If it is running, it stops.")
    static final class Remove extends RemoteCommand {
        @Parameters(paramLabel = "ID", description = "The member.")
        String id;

        @Override
        protected int run() throws IOException {
            send(server.connect(), Effect.WRITES, "REMOVE", id);
            stdio.println("Removed " + id);
            return DONE;
        }
    }

    /** Closes the connection afterwards. */
    private static @Nullable Object send(ServerConnection member, Effect effect, String... arguments) {
        byte[][] command = Stream.concat(Stream.of("TAPE.CLUSTER"), Stream.of(arguments))
                .map(word -> word.getBytes(UTF_8))
                .toArray(byte[][]::new);
        try (member) {
            return member.call(effect, command);
        } catch (TapeKvException e) {
            if (String.valueOf(e.getMessage()).contains("unknown command")) {
                throw new TapeKvException("the server is not a member of a cluster; it runs without --cluster", e);
            }
            throw e;
        }
    }
}
