package dev.tapekv.internal.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A request as an operator may see it: cut short, and without passwords. Each char of its strings is one byte. */
final class ShownArguments {
    static final String REDACTED = "(redacted)";

    private ShownArguments() {}

    static List<String> of(Request request, int maxCount, int maxBytes) {
        int count = request.count() > maxCount ? maxCount - 1 : request.count();
        int firstSecret = firstSecret(request);
        List<String> shown = new ArrayList<>(count + 1);
        for (int i = 0; i < count; i++) {
            shown.add(i >= firstSecret ? REDACTED : cut(request.arg(i), maxBytes));
        }
        if (count < request.count()) {
            shown.add("... (" + (request.count() - count) + " more arguments)");
        }
        return shown;
    }

    /** Whole tails are hidden, because a malformed request may have its password anywhere. */
    private static int firstSecret(Request request) {
        if (request.is(0, "auth")) {
            return 1;
        }
        if (request.is(0, "hello")) {
            return request.count() > 1 && (request.is(1, "2") || request.is(1, "3")) ? 2 : 1;
        }
        if (request.is(0, "acl")) {
            return 2;
        }
        return request.is(0, "config") && request.count() > 1 && request.is(1, "set") ? 3 : Integer.MAX_VALUE;
    }

    static String cut(Slice argument, int maxBytes) {
        int length = Math.min(argument.length(), maxBytes);
        String start = new String(argument.array(), argument.offset(), length, ISO_8859_1);
        return length == argument.length() ? start : start + "... (" + (argument.length() - length) + " more bytes)";
    }

    /** In double quotes and printable ASCII, with the escapes that {@code redis-cli} reads. */
    static void quote(String bytes, StringBuilder line) {
        line.append('"');
        for (int i = 0; i < bytes.length(); i++) {
            char next = bytes.charAt(i);
            int escape = "\"\\\n\r\t".indexOf(next);
            if (escape >= 0) {
                line.append('\\').append("\"\\nrt".charAt(escape));
            } else if (next < ' ' || next > '~') {
                line.append("\\x").append(HexFormat.of().toHexDigits((byte) next));
            } else {
                line.append(next);
            }
        }
        line.append('"');
    }
}
