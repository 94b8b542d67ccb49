package dev.tapekv.internal.cli.serve;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Lets an environment variable stand for an option: {@code TAPEKV_HTTP_PORT} for {@code --http-port}. */
public final class EnvironmentDefaults implements IDefaultValueProvider {
    @Override
    public @Nullable String defaultValue(ArgSpec argument) {
        if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
            return null;
        }
        String value = System.getenv(variableFor(option));
        // For a service named tapekv, Kubernetes sets TAPEKV_PORT=tcp://10.0.0.1:7777.
        if (value == null || value.isBlank() || value.startsWith("tcp://")) {
            return null;
        }
        return option.type() == boolean.class ? asBoolean(value.strip()) : value.strip();
    }

    /** A note for an error message, if the value at fault came from the environment. */
    public static String blame(ParameterException mistake, String[] arguments) {
        if (mistake.getArgSpec() instanceof OptionSpec option
                && System.getenv(variableFor(option)) != null
                && Arrays.stream(arguments).noneMatch(argument -> argument.startsWith(option.longestName()))) {
            return " (from " + variableFor(option) + ")";
        }
        return "";
    }

    private static String variableFor(OptionSpec option) {
        return "TAPEKV_" + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
    }

    private static String asBoolean(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "1", "yes", "on" -> "true";
            case "0", "no", "off" -> "false";
            default -> value;
        };
    }
}
