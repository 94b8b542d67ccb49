package dev.tapekv.internal.command.dispatch;

import dev.tapekv.internal.protocol.Request;
import java.util.Map;
import java.util.regex.Pattern;

/** The error for a command that is not in the table. Clients recognize its first words. */
final class UnknownCommands {
    private static final int MAX_QUOTED_CHARS = 128;

    /** What a user of Redis may expect, and the names of its commands. */
    private static final Map<String, Pattern> MISSING_FEATURES = Map.of(
            "geospatial indexes", names("geo(add|dist|hash|pos|radius\\w*|search(store)?)"),
            "HyperLogLog", names("pf(add|count|merge)"),
            "expiry of single fields", names("hp?(expire(at|time)?|ttl)|hpersist|h[gs]etex"),
            "Lua functions", names("function|fcall_ro"));

    private UnknownCommands() {}

    static String errorFor(Request request) {
        String name = request.excerpt(0);
        String start = "ERR unknown command '" + name + "'";
        return MISSING_FEATURES.entrySet().stream()
                .filter(feature -> feature.getValue().matcher(name).matches())
                .findAny()
                .map(feature -> start + ": TapeKV has no " + feature.getKey())
                .orElseGet(() -> start + ", with args beginning with: " + quoteArguments(request));
    }

    private static String quoteArguments(Request request) {
        StringBuilder arguments = new StringBuilder();
        for (int i = 1; i < request.count() && arguments.length() < MAX_QUOTED_CHARS; i++) {
            String excerpt = request.excerpt(i);
            int shown = Math.min(excerpt.length(), MAX_QUOTED_CHARS - arguments.length());
            arguments.append('\'').append(excerpt, 0, shown).append("' ");
        }
        return arguments.toString();
    }

    private static Pattern names(String regex) {
        return Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }
}
