package dev.tapekv.internal.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.protocol.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** However its bytes are split, a stream gives the same requests, and ends in the same error if any. */
public final class RespFuzzer {
    private RespFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        for (boolean authenticated : new boolean[] {true, false}) {
            List<Object> whole = parse(input, input.length, authenticated);
            for (int pieceBytes : new int[] {1, 7}) {
                List<Object> split = parse(input, pieceBytes, authenticated);
                if (!split.equals(whole)) {
                    throw new AssertionError("whole: " + whole + ", but in pieces of " + pieceBytes + ": " + split);
                }
            }
        }
    }

    private static List<Object> parse(byte[] input, int pieceBytes, boolean authenticated) {
        RequestParser parser = new RequestParser();
        parser.setAuthenticated(authenticated);
        Request request = new Request();
        List<Object> parsed = new ArrayList<>();
        try {
            for (int start = 0, arrived = 0; arrived < input.length; ) {
                arrived = Math.min(input.length, arrived + pieceBytes);
                // Moved to a new array, as the server moves it, and cut short, so that a look ahead throws.
                byte[] pending = Arrays.copyOfRange(input, start, arrived);
                int done = 0;
                for (int end;
                        (end = parser.parse(pending, done, pending.length, request)) != RequestParser.INCOMPLETE; ) {
                    parsed.add(IntStream.range(0, request.count())
                            .mapToObj(i -> new String(request.arg(i).toBytes(), ISO_8859_1))
                            .toList());
                    done = end;
                }
                start += done;
            }
        } catch (ProtocolException e) {
            parsed.add(e.getMessage());
        }
        return parsed;
    }
}
