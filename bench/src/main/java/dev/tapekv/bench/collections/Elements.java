package dev.tapekv.bench.collections;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.servers.RespClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Loads numbered elements, and checks replies. */
final class Elements {
    private static final int PER_COMMAND = 500;

    private Elements() {}

    static String name(long number) {
        return "element:" + number;
    }

    static void load(RespClient client, String command, String key, int count, IntFunction<List<String>> arguments)
            throws IOException {
        for (int first = 0; first < count; first += PER_COMMAND) {
            List<String> words = new ArrayList<>(List.of(command, key));
            IntStream.range(first, Math.min(count, first + PER_COMMAND)).forEach(i -> words.addAll(arguments.apply(i)));
            client.call(words.toArray(String[]::new));
        }
    }

    /** Returns the nanoseconds that the call took. */
    static long expect(RespClient client, Object wanted, String line) throws IOException {
        String[] command = line.split(" ");
        long startNanos = System.nanoTime();
        String reply = client.call(command);
        long nanos = System.nanoTime() - startNanos;
        BenchFailure.check(reply.equals(wanted.toString()), line + " gave " + reply + " in place of " + wanted);
        return nanos;
    }
}
