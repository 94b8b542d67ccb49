package dev.tapekv.internal.cli;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cli.admin.BackupCommand;
import dev.tapekv.internal.cli.admin.ClusterCommand;
import dev.tapekv.internal.cli.admin.RepairCommand;
import dev.tapekv.internal.cli.admin.StatsCommand;
import dev.tapekv.internal.cli.admin.VerifyCommand;
import dev.tapekv.internal.cli.keys.DelCommand;
import dev.tapekv.internal.cli.keys.GetCommand;
import dev.tapekv.internal.cli.keys.PutCommand;
import dev.tapekv.internal.cli.keys.ScanCommand;
import dev.tapekv.internal.cli.keys.WatchCommand;
import dev.tapekv.internal.cli.serve.EnvironmentDefaults;
import dev.tapekv.internal.cli.serve.ServeCommand;
import dev.tapekv.internal.cli.tool.ToolCommand;
import dev.tapekv.internal.cli.transfer.ExportCommand;
import dev.tapekv.internal.cli.transfer.ImportCommand;
import dev.tapekv.internal.config.Version;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line. Its exit status is 0 when done, 1 for a failure or a missing key, and 2 for wrong usage. */
@Command(
        name = "tapekv",
        description = "A persistent key-value store, served over TCP (the Redis protocol) and HTTP.",
        footer = "%nIn a source checkout, './tapekv bench --help' lists the benchmarks.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.VersionLine.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            ServeCommand.class,
            ClusterCommand.class,
            GetCommand.class,
            PutCommand.class,
            DelCommand.class,
            ScanCommand.class,
            WatchCommand.class,
            StatsCommand.class,
            ExportCommand.class,
            ImportCommand.class,
            BackupCommand.class,
            VerifyCommand.class,
            RepairCommand.class,
        })
public final class Main {
    private static final int WRONG_USAGE = 2;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false) // A key or a value may start with @.
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler(Main::reportUsage)
                .setExecutionExceptionHandler(Main::reportFailure);
    }

    private static int reportUsage(ParameterException mistake, String[] arguments) {
        CommandLine command = mistake.getCommandLine();
        PrintWriter err = command.getErr();
        if (arguments.length == 0) {
            command.usage(err);
            return WRONG_USAGE;
        }
        err.println(
                "tapekv: " + ToolCommand.oneLine(mistake.getMessage()) + EnvironmentDefaults.blame(mistake, arguments));
        UnmatchedArgumentException.printSuggestions(mistake, err);
        err.println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return WRONG_USAGE;
    }

    /** An expected failure gets one line. Anything else is a bug, and keeps its stack trace. */
    private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (failure instanceof TapeKvException
                || failure instanceof IOException
                || failure instanceof UncheckedIOException) {
            ToolCommand.printFailure(command, failure);
            return ToolCommand.FAILED;
        }
        throw failure;
    }

    static final class VersionLine implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"TapeKV " + Version.TAPEKV};
        }
    }
}
