package dev.tapekv.internal.command.admin;

import dev.tapekv.internal.protocol.Reply;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A piece of a command's syntax, in the shape that {@code COMMAND DOCS} gives it.
 *
 * @param word as the syntax spells it, or that of the first part
 * @param parts of a {@code block} or a {@code oneof}
 */
record Argument(String word, String type, boolean optional, boolean multiple, List<Argument> parts) {
    private static final Pattern TOKEN = Pattern.compile("\\.{3}|[\\[\\]()|]|[^\\s\\[\\]()|.]+");
    private static final Set<String> KEYS = Set.of("key", "other-key", "new-key", "source", "destination");
    private static final Pattern INTEGERS = Pattern.compile(
            "(unix-)?(milli)?seconds|(in|de)crement|count|numkeys|offset|index|start|stop|end|rank|length|limit|bit|database");

    /** Reads the notation of {@code commands.txt}. A bracket that is left open ends with the text. */
    static List<Argument> parse(String syntax) {
        Deque<String> tokens = new ArrayDeque<>(
                TOKEN.matcher(syntax).results().map(MatchResult::group).toList());
        if (tokens.isEmpty()) {
            return List.of();
        }
        Argument whole = choice(tokens);
        return whole.type.equals("block") && !whole.optional && !whole.multiple ? whole.parts : List.of(whole);
    }

    private static Argument choice(Deque<String> tokens) {
        List<Argument> choices = new ArrayList<>();
        do {
            List<Argument> sequence = new ArrayList<>();
            while (!tokens.isEmpty() && !"|])".contains(tokens.element())) {
                sequence.add(item(tokens));
            }
            choices.add(group("block", sequence));
        } while ("|".equals(tokens.poll()));
        return group("oneof", choices);
    }

    private static Argument item(Deque<String> tokens) {
        String token = tokens.remove();
        Argument item = token.equals("[") || token.equals("(")
                ? choice(tokens)
                : new Argument(token, typeOf(token), false, false, List.of());
        boolean repeats = "...".equals(tokens.peek());
        if (repeats) {
            tokens.remove();
        }
        return new Argument(
                item.word, item.type, item.optional || token.equals("["), item.multiple || repeats, item.parts);
    }

    private static Argument group(String type, List<Argument> parts) {
        return parts.size() == 1
                ? parts.get(0)
                : new Argument(parts.isEmpty() ? "" : parts.get(0).word, type, false, false, parts);
    }

    private static String typeOf(String word) {
        if (word.equals(word.toUpperCase(Locale.ROOT))) {
            return "pure-token";
        }
        return KEYS.contains(word) ? "key" : INTEGERS.matcher(word).matches() ? "integer" : "string";
    }

    boolean isKey() {
        return type.equals("key");
    }

    /** Whether it is always exactly one argument of a request. */
    boolean isSingle() {
        return !optional && !multiple && !type.equals("block") && parts.stream().allMatch(Argument::isSingle);
    }

    void describe(Reply reply) {
        boolean hasFlags = optional || multiple;
        reply.map(hasFlags ? 4 : 3);
        reply.bulk("name");
        reply.bulk(word.toLowerCase(Locale.ROOT) + (parts.isEmpty() ? "" : "-" + type));
        reply.bulk("type");
        reply.bulk(type);
        if (hasFlags) {
            reply.bulk("flags");
            reply.set(optional && multiple ? 2 : 1);
            if (optional) {
                reply.simple("optional");
            }
            if (multiple) {
                reply.simple("multiple");
            }
        }
        if (parts.isEmpty()) {
            reply.bulk(type.equals("pure-token") ? "token" : "display_text");
            reply.bulk(word);
        } else {
            describeAll(reply, parts);
        }
    }

    /** Writes one field of a map. */
    static void describeAll(Reply reply, List<Argument> arguments) {
        reply.bulk("arguments");
        reply.array(arguments.size());
        arguments.forEach(argument -> argument.describe(reply));
    }
}
