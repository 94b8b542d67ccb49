package dev.tapekv.internal.resp;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.protocol.Request;

/**
 * Finds one connection's requests in its input: arrays of bulk strings, or inline commands. It remembers how far it got
 * in an incomplete request, so that the work stays linear however the bytes are split.
 */
final class RequestParser {
    static final int INCOMPLETE = -1;
    static final int MAX_ARGUMENTS = 1 << 20;
    static final int MAX_REQUEST_BYTES = 256 << 20;
    static final int MAX_INLINE_BYTES = 128 << 10;
    static final int MAX_UNAUTHENTICATED_ARGUMENTS = 10;
    static final int MAX_UNAUTHENTICATED_BYTES = 4 << 10;

    private static final int MAX_DIGITS = 18;
    private static final int CRLF_BYTES = 2;
    private static final byte TLS_HANDSHAKE = 0x16;

    private boolean authenticated = true;

    // Of the incomplete request, counted from its start.
    private boolean inline;
    /** May lie past what has arrived, since the bytes of a bulk string need no check. */
    private int checkedBytes;

    private int uncheckedArguments;
    private int neededBytes;

    /** What {@link #readLength} found. */
    private long length;

    void setAuthenticated(boolean authenticated) {
        this.authenticated = authenticated;
    }

    /** How much of the incomplete request must have arrived before another look at it can tell more. */
    int neededBytes() {
        return neededBytes;
    }

    /** {@link #resume} reads nothing of the request before this. */
    int resumeOffset() {
        return checkedBytes - CRLF_BYTES;
    }

    /** Call it when the next {@link #parse} will not be of the request that was incomplete. */
    void forget() {
        inline = false;
        checkedBytes = 0;
        neededBytes = 0;
    }

    /**
     * Fills {@code request} from the bytes at {@code start}, and returns the offset after it, or {@link #INCOMPLETE}. A
     * blank line or an empty array gives a request of no arguments.
     */
    int parse(byte[] bytes, int start, int end, Request request) throws ProtocolException {
        request.start(bytes);
        if (start == end) {
            return INCOMPLETE;
        }
        if (bytes[start] != '*') {
            return parseInline(bytes, start, end, request);
        }
        boolean resumed = checkedBytes > 0;
        if (resumed && resume(bytes, start, end, request) == INCOMPLETE) {
            return INCOMPLETE;
        }
        int position = readLength(bytes, start + 1, end, "invalid multibulk length");
        if (position == INCOMPLETE) {
            return stopAt(0, 0, end - start + 1);
        }
        checkArgumentCount(length);
        int count = (int) Math.max(length, 0);
        if (resumed) {
            forget();
            request.start(bytes);
            request.ensureRoomFor(count);
        }
        return readArguments(bytes, start, position, end, count, request);
    }

    /**
     * Goes on checking the incomplete request, and returns the offset after it, or {@link #INCOMPLETE}. The start may lie before
     * the array's, by up to {@link #resumeOffset}.
     */
    int resume(byte[] bytes, int start, int end, Request scratch) throws ProtocolException {
        if (end - start < neededBytes) {
            return INCOMPLETE;
        }
        if (inline) {
            return findLineEnd(bytes, start, end);
        }
        checkLineBreak(bytes, start + checkedBytes);
        scratch.start(bytes);
        return readArguments(bytes, start, start + checkedBytes, end, uncheckedArguments, scratch);
    }

    private int readArguments(byte[] bytes, int start, int from, int end, int count, Request request)
            throws ProtocolException {
        int position = from;
        for (int left = count; left > 0; left--) {
            if (position == end) {
                return stopAt(position - start, left, end - start + 1);
            }
            if (bytes[position] != '$') {
                throw ProtocolException.malformed("expected '$', got '" + printable(bytes[position]) + "'");
            }
            int data = readLength(bytes, position + 1, end, "invalid bulk length");
            if (data == INCOMPLETE) {
                return stopAt(position - start, left, end - start + 1);
            }
            long requestBytes = data - start + length + CRLF_BYTES;
            checkBulk(length, requestBytes);
            if (requestBytes > end - start) {
                return stopAt((int) requestBytes, left - 1, (int) requestBytes);
            }
            position = start + (int) requestBytes;
            checkLineBreak(bytes, position);
            request.add(data, (int) length);
        }
        return position;
    }

    private static void checkLineBreak(byte[] bytes, int end) throws ProtocolException {
        if (bytes[end - 2] != '\r' || bytes[end - 1] != '\n') {
            throw ProtocolException.malformed("a bulk string does not end where its length says");
        }
    }

    private int stopAt(int checked, int argumentsLeft, int needed) {
        checkedBytes = checked;
        uncheckedArguments = argumentsLeft;
        neededBytes = needed;
        return INCOMPLETE;
    }

    /** Reads a number and its CRLF into {@link #length}, and returns the offset after them. */
    private int readLength(byte[] bytes, int from, int end, String complaint) throws ProtocolException {
        // Nearly every length is this short, and a loop of so few turns costs more to enter than to run.
        if (end - from > 4 && isDigit(bytes[from])) {
            int number = bytes[from] - '0';
            int position = from + 1;
            if (isDigit(bytes[position])) {
                number = 10 * number + bytes[position++] - '0';
                if (isDigit(bytes[position])) {
                    number = 10 * number + bytes[position++] - '0';
                }
            }
            if (bytes[position] == '\r' && bytes[position + 1] == '\n') {
                length = number;
                return position + 2;
            }
        }
        return readAnyLength(bytes, from, end, complaint);
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }

    private int readAnyLength(byte[] bytes, int from, int end, String complaint) throws ProtocolException {
        boolean negative = from < end && bytes[from] == '-';
        int first = negative ? from + 1 : from;
        long number = 0;
        for (int position = first; position < end; position++) {
            int digit = bytes[position] - '0';
            if (digit >= 0 && digit <= 9 && position - first < MAX_DIGITS) {
                number = 10 * number + digit;
            } else if (bytes[position] != '\r' || position == first) {
                throw ProtocolException.malformed(complaint);
            } else if (position + 1 < end) {
                if (bytes[position + 1] != '\n') {
                    throw ProtocolException.malformed(complaint);
                }
                length = negative ? -number : number;
                return position + 2;
            }
        }
        return INCOMPLETE;
    }

    private int parseInline(byte[] bytes, int start, int end, Request request) throws ProtocolException {
        if (bytes[start] == TLS_HANDSHAKE) {
            throw ProtocolException.malformed("this port does not speak TLS");
        }
        int lineEnd = findLineEnd(bytes, start, end);
        if (lineEnd != INCOMPLETE) {
            forget();
            InlineCommand.split(bytes, start, lineEnd - 1, request);
        }
        return lineEnd;
    }

    private int findLineEnd(byte[] bytes, int start, int end) throws ProtocolException {
        int newline = start + checkedBytes;
        while (newline < end && bytes[newline] != '\n') {
            newline++;
        }
        checkUnauthenticatedSize(newline - start);
        if (newline - start > MAX_INLINE_BYTES) {
            throw ProtocolException.malformed("too big inline request: the limit is 128 KiB");
        }
        inline = newline == end;
        return inline ? stopAt(end - start, 0, end - start + 1) : newline + 1;
    }

    private void checkArgumentCount(long count) throws ProtocolException {
        if (!authenticated && count > MAX_UNAUTHENTICATED_ARGUMENTS) {
            throw ProtocolException.unauthenticated("until then a request is limited to 10 arguments");
        }
        if (count > MAX_ARGUMENTS) {
            throw ProtocolException.pastLimit(
                    "request of " + count + " arguments is past the limit of " + MAX_ARGUMENTS);
        }
    }

    private void checkBulk(long bulkBytes, long requestBytes) throws ProtocolException {
        if (bulkBytes < 0) {
            throw ProtocolException.malformed("invalid bulk length");
        }
        checkUnauthenticatedSize(requestBytes);
        if (bulkBytes > Limits.MAX_VALUE_BYTES) {
            throw ProtocolException.pastLimit("value of " + bulkBytes + " bytes is past the limit of 64 MiB");
        }
        if (requestBytes > MAX_REQUEST_BYTES) {
            throw ProtocolException.pastLimit("request is past the limit of 256 MiB");
        }
    }

    private void checkUnauthenticatedSize(long requestBytes) throws ProtocolException {
        if (!authenticated && requestBytes > MAX_UNAUTHENTICATED_BYTES) {
            throw ProtocolException.unauthenticated("until then a request is limited to 4 KiB");
        }
    }

    private static String printable(byte character) {
        return character >= ' ' && character <= '~'
                ? String.valueOf((char) character)
                : String.format("\\x%02x", character);
    }
}
