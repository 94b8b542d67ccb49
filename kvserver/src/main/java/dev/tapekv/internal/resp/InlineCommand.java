package dev.tapekv.internal.resp;

import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.List;

/** A command as a person types it: words between blanks, with "double quotes" that know escapes, and 'single' ones. */
final class InlineCommand {
    private static final List<Slice> HTTP_METHODS = List.of(
            Slice.of("GET"),
            Slice.of("HEAD"),
            Slice.of("POST"),
            Slice.of("PUT"),
            Slice.of("DELETE"),
            Slice.of("OPTIONS"),
            Slice.of("PATCH"),
            Slice.of("CONNECT"),
            Slice.of("PRI"));
    private static final Slice HTTP_VERSION = Slice.of("HTTP/");

    private final byte[] line;
    private final int end;
    private int position;

    /** Quoted words are unescaped into an array of their own, because a request that must wait is parsed again. */
    private final byte[] words;

    private int wordsEnd;

    private InlineCommand(byte[] line, int start, int end) {
        this.line = line;
        this.position = start;
        this.end = end;
        this.words = hasQuote(line, start, end) ? new byte[end - start] : line;
    }

    private static boolean hasQuote(byte[] line, int start, int end) {
        for (int i = start; i < end; i++) {
            if (isQuote(line[i])) {
                return true;
            }
        }
        return false;
    }

    private static boolean isQuote(byte character) {
        return character == '"' || character == '\'';
    }

    static void split(byte[] line, int start, int end, Request request) throws ProtocolException {
        new InlineCommand(line, start, end).splitInto(request);
        if (looksLikeHttp(request)) {
            throw ProtocolException.http();
        }
    }

    private static boolean looksLikeHttp(Request request) {
        if (request.count() == 3 && request.arg(2).startsWith(HTTP_VERSION)) {
            return HTTP_METHODS.stream().anyMatch(request.arg(0)::sameBytes);
        }
        return request.count() > 0 && (request.is(0, "post") || request.is(0, "host:"));
    }

    private void splitInto(Request request) throws ProtocolException {
        request.start(words);
        while (position < end) {
            if (isBlank(line[position])) {
                position++;
            } else {
                int wordStart = words == line ? position : wordsEnd;
                wordsEnd = wordStart;
                readWord();
                request.add(wordStart, wordsEnd - wordStart);
            }
        }
    }

    private void readWord() throws ProtocolException {
        while (position < end && !isBlank(line[position])) {
            byte next = line[position++];
            if (isQuote(next)) {
                readQuoted(next);
                return;
            }
            words[wordsEnd++] = next;
        }
    }

    private void readQuoted(byte quote) throws ProtocolException {
        while (position < end) {
            byte next = line[position++];
            if (next == quote) {
                if (position == end || isBlank(line[position])) {
                    return;
                }
                break;
            }
            boolean escape = next == '\\' && position < end && (quote == '"' || line[position] == quote);
            words[wordsEnd++] = escape ? readEscape() : next;
        }
        throw ProtocolException.malformed("unbalanced quotes in request");
    }

    private byte readEscape() {
        byte letter = line[position++];
        if (letter == 'x' && position + 1 < end && hex(position) >= 0 && hex(position + 1) >= 0) {
            position += 2;
            return (byte) (16 * hex(position - 2) + hex(position - 1));
        }
        return switch (letter) {
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'b' -> '\b';
            case 'a' -> 7;
            default -> letter;
        };
    }

    private int hex(int index) {
        return Character.digit(line[index] & 0xff, 16);
    }

    private static boolean isBlank(byte character) {
        return character == ' ' || character == '\t' || character == '\r';
    }
}
