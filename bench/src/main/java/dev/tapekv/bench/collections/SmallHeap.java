package dev.tapekv.bench.collections;

import static dev.tapekv.bench.collections.Elements.expect;
import static dev.tapekv.bench.collections.Elements.name;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;

/** One very large hash, and very many small ones, in a server whose heap could hold neither. */
final class SmallHeap {
    static final String CASE = "small-heap";

    private static final String HEAP = "-Xmx64m";
    private static final int PIPELINE = 500;

    private SmallHeap() {}

    static int fields(Options options) {
        return options.count(10_000_000, 30_000);
    }

    static void measure(Run run) throws Exception {
        int fields = fields(run.options());
        try (Server server = Server.startTapeKv(run, Cores.SERVER, run.newFolder(CASE), List.of(HEAP), List.of());
                RespClient client = server.connect()) {
            record(run, "Fields loaded into one hash", () -> {
                Elements.load(client, "HSET", "large", fields, i -> List.of(name(i), "" + i));
                return fields;
            });
            expect(client, fields, "HLEN large");
            record(run, "Fields scanned, with the first building of the tree", () -> scan(client, fields));
            record(run, "Small hashes written and read", () -> writeAndReadSmallHashes(client, fields / 10));
            run.report()
                    .checked("Under " + HEAP + ", a scan gave each of a hash's " + fields + " fields with its value, "
                            + fields / 10 + " small hashes read back right, and HGETALL of the large one "
                            + getAll(client, fields) + ".");
        }
    }

    private static void record(Run run, String title, Lap.Step step) throws Exception {
        run.progress(title);
        run.report()
                .metric(title + ", " + HEAP, Unit.PER_SECOND)
                .add(Server.TAPEKV, Lap.once(step).perSecond());
    }

    private static int scan(RespClient client, int fields) throws IOException {
        BitSet seen = new BitSet();
        String cursor = "0";
        do {
            String[] words =
                    client.call("HSCAN", "large", cursor, "COUNT", "1000").split(" ", -1);
            cursor = words[0];
            for (int i = 1; i + 1 < words.length; i += 2) {
                int number = Integer.parseInt(words[i + 1]);
                BenchFailure.check(words[i].equals(name(number)), "a field has another's value");
                seen.set(number);
            }
        } while (!cursor.equals("0"));
        BenchFailure.check(
                seen.cardinality() == fields, "a scan gave " + seen.cardinality() + " of " + fields + " fields");
        return fields;
    }

    private static int writeAndReadSmallHashes(RespClient client, int count) throws IOException {
        pipeline(client, count, i -> "HSET user:" + i + " name user" + i + " visits " + i, i -> "2");
        pipeline(client, count, i -> "HGETALL user:" + i, i -> "name user" + i + " visits " + i);
        return count;
    }

    private static void pipeline(RespClient client, int count, IntFunction<String> command, IntFunction<String> wanted)
            throws IOException {
        for (int first = 0; first < count; first += PIPELINE) {
            int end = Math.min(count, first + PIPELINE);
            for (int i = first; i < end; i++) {
                client.send(command.apply(i).split(" "));
            }
            for (int i = first; i < end; i++) {
                BenchFailure.check(client.reply().equals(wanted.apply(i)), "a small hash gave a wrong reply");
            }
        }
    }

    /** Says what came of it. The server must go on in either case. */
    private static String getAll(RespClient client, int fields) throws IOException {
        String outcome = "gave them all";
        try {
            long blanks = client.call("HGETALL", "large")
                    .chars()
                    .filter(letter -> letter == ' ')
                    .count();
            BenchFailure.check(blanks == 2L * fields - 1, "HGETALL gave only a part of the hash");
        } catch (IOException refusal) {
            BenchFailure.check(refusal.toString().contains("-LIMIT"), "HGETALL failed: " + refusal);
            outcome = "got LIMIT";
        }
        expect(client, fields, "HLEN large");
        return outcome;
    }
}
