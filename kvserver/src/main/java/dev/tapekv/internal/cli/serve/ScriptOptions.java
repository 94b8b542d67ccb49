package dev.tapekv.internal.cli.serve;

import dev.tapekv.internal.script.ScriptLimits;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Whether {@code serve} runs Lua scripts, and within which limits. */
final class ScriptOptions {
    @Option(
            names = "--scripts",
            description = "Run the Lua scripts that clients send, as locks and job queues for Redis need.")
    boolean enabled;

    @Option(
            names = "--script-time",
            paramLabel = "MS",
            description = "Stop and undo a script after this many milliseconds. Default: 5000.")
    long timeMillis = ScriptLimits.DEFAULT.timeMillis();

    @Option(
            names = "--script-memory",
            paramLabel = "SIZE",
            converter = Converters.Size.class,
            description = "Stop and undo a script that holds more than this. Default: 256M.")
    long memoryBytes = ScriptLimits.DEFAULT.memoryBytes();

    /** Null if scripts are off. */
    @Nullable
    ScriptLimits toLimits(CommandLine command) {
        if (timeMillis < 1) {
            throw new ParameterException(command, "--script-time must be at least 1, not " + timeMillis);
        }
        if (memoryBytes < ScriptLimits.MIN_MEMORY_BYTES) {
            throw new ParameterException(command, "--script-memory must be at least 4M, not " + memoryBytes + " bytes");
        }
        return enabled ? new ScriptLimits(timeMillis, memoryBytes) : null;
    }
}
