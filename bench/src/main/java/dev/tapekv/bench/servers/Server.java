package dev.tapekv.bench.servers;

import dev.tapekv.bench.harness.Child;
import dev.tapekv.bench.harness.Contender;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A running TapeKV, Valkey, Redis or Kvrocks, with a folder of its own.
 *
 * @param httpPort 0 for the peers, which have none
 */
public record Server(String name, Child child, Path folder, int port, int httpPort)
        implements Contender, AutoCloseable {
    public static final String TAPEKV = "TapeKV";

    private static final Duration SETTLING_LIMIT = Duration.ofSeconds(10);

    /** TapeKV and these peers, less those that are missing or not wanted. */
    public static List<Server> startAll(Run run, Durability durability, Peer... peers) throws Exception {
        List<Server> servers = new ArrayList<>();
        if (run.options().wantsContender(TAPEKV)) {
            servers.add(startTapeKv(run, durability));
        }
        if (run.options().wantsContender(Run.BASELINE)) {
            servers.add(startOurs(run, Run.BASELINE, durability));
        }
        for (Peer peer : peers) {
            Optional<Path> program = run.options().wantsContender(peer.name()) ? run.find(peer) : Optional.empty();
            if (program.isPresent()) {
                servers.add(
                        peer.equals(Peer.KVROCKS)
                                ? startKvrocks(run, program.get(), durability)
                                : startPeer(run, peer.name(), program.get(), durability));
            }
        }
        return servers;
    }

    public static void closeAll(List<Server> servers) throws IOException {
        for (Server server : servers) {
            server.close();
        }
    }

    /** On the server's core, with the launcher's defaults. */
    public static Server startTapeKv(Run run, Durability durability) throws Exception {
        return startOurs(run, TAPEKV, durability);
    }

    public static Server startTapeKv(
            Run run, Cores cores, Path folder, List<String> jvmOptions, List<String> serveOptions) throws Exception {
        return startOurs(run, TAPEKV, cores, folder, jvmOptions, serveOptions);
    }

    private static Server startOurs(Run run, String name, Durability durability) throws Exception {
        return startOurs(run, name, Cores.SERVER, run.newFolder(name), List.of(), List.of("--sync", durability.word()));
    }

    private static Server startOurs(
            Run run, String name, Cores cores, Path folder, List<String> jvmOptions, List<String> serveOptions)
            throws Exception {
        int port = run.freePort();
        int httpPort = run.freePort();
        List<String> arguments = new ArrayList<>(List.of("serve", "--data", folder.toString()));
        arguments.addAll(List.of("--bind", Run.LOOPBACK));
        arguments.addAll(List.of("--port", Integer.toString(port), "--http-port", Integer.toString(httpPort)));
        arguments.addAll(serveOptions);
        Child child = run.startTapeKv(name, cores, jvmOptions, arguments);
        return new Server(name, child, folder, port, httpPort).whenReady();
    }

    /** The append-only file gives the same durability as TapeKV's log. Snapshots on top would only cost the peer. */
    public static Server startPeer(Run run, String name, Path program, Durability durability) throws Exception {
        int port = run.freePort();
        Path folder = run.newFolder(name);
        List<String> command = new ArrayList<>(List.of(program.toString(), "--dir", folder.toString()));
        command.addAll(List.of("--bind", Run.LOOPBACK, "--port", Integer.toString(port)));
        command.addAll(List.of("--appendonly", "yes", "--appendfsync", durability.word(), "--save", ""));
        return new Server(name, run.start(name, Cores.SERVER, command), folder, port, 0).whenReady();
    }

    /** With one worker, for its one core. Unless every write is forced, it leaves its log to the system. */
    private static Server startKvrocks(Run run, Path program, Durability durability) throws Exception {
        String name = Peer.KVROCKS.name();
        int port = run.freePort();
        Path folder = run.newFolder(name);
        List<String> settings = List.of(
                "bind " + Run.LOOPBACK,
                "port " + port,
                "dir \"" + folder + "\"",
                "workers 1",
                "rocksdb.write_options.sync " + (durability == Durability.ALWAYS ? "yes" : "no"));
        Path file = Files.write(folder.resolve("kvrocks.conf"), settings);
        Child child = run.start(name, Cores.SERVER, List.of(program.toString(), "-c", file.toString()));
        return new Server(name, child, folder, port, 0).whenReady();
    }

    @Override
    public List<Child> frozenBetweenTurns() {
        return List.of(child);
    }

    public RespClient connect() throws IOException {
        return new RespClient(name, port);
    }

    /** Waits for compaction or a rewrite of the log to end. */
    public void settle() throws InterruptedException {
        child.awaitIdle(SETTLING_LIMIT);
    }

    /** Stops the server and deletes its data. */
    @Override
    public void close() throws IOException {
        child.close();
        Folders.delete(folder);
    }

    private Server whenReady() throws Exception {
        child.awaitReady(() -> {
            try (RespClient client = connect()) {
                return client.call("PING").equals("PONG");
            }
        });
        return this;
    }
}
