package dev.tapekv.bench.servers;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Drives {@code valkey-benchmark} on the load's core. It exits with a failure on the first error reply. */
public final class ValkeyBenchmark {
    public static final int CONNECTIONS = 50;

    private static final Pattern CSV_RATE = Pattern.compile("^\"[A-Z][^\"]*\",\"([0-9.]+)\"", Pattern.MULTILINE);

    private final Run run;
    private final Path program;

    public ValkeyBenchmark(Run run) {
        this.run = run;
        program = run.require(Peer.VALKEY_BENCHMARK);
    }

    /** Sends {@code requests} commands on uniformly random keys or members, and returns how many were answered a second. */
    public double measure(Server server, String command, int pipeline, KeySpace keys, long requests)
            throws IOException, InterruptedException {
        return measureCommand(server, "-t " + command, pipeline, keys, requests);
    }

    /** The same for a command that is written out, with {@code __rand_int__} for a key's number. */
    public double measureCommand(Server server, String words, int pipeline, KeySpace keys, long requests)
            throws IOException, InterruptedException {
        String flags = "-r " + keys.keyCount() + " -c " + CONNECTIONS + " -P " + pipeline + " -n " + requests;
        return parseRate(execute(server, flags + " " + words));
    }

    /** The value that its SETs write. The server must be empty, and is left so. */
    public String payload(Server server) throws IOException, InterruptedException {
        execute(server, "-t set -r 1 -c 1 -n 1");
        try (RespClient client = server.connect()) {
            String payload = client.call("GET", KeySpace.key(0));
            client.call("DEL", KeySpace.key(0));
            BenchFailure.check(
                    payload.length() == KeySpace.VALUE_BYTES, server.name() + " lost valkey-benchmark's first SET");
            return payload;
        }
    }

    static double parseRate(String csv) {
        Matcher row = CSV_RATE.matcher(csv);
        BenchFailure.check(row.find(), "valkey-benchmark printed no rate: " + csv);
        return Double.parseDouble(row.group(1));
    }

    private String execute(Server server, String flags) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(program.toString(), "--csv", "-h", Run.LOOPBACK));
        command.addAll(List.of(("-p " + server.port() + " -d " + KeySpace.VALUE_BYTES + " " + flags).split(" ")));
        return run.start("valkey-benchmark on " + server.name(), Cores.LOAD, command)
                .output();
    }
}
