package dev.tapekv.bench.harness;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * A program of somebody else's that a benchmark starts.
 *
 * @param signature what its {@code --version} must hold: Valkey also installs itself as {@code redis-server}
 * @param install a command that installs it
 */
public record Peer(String name, String program, String signature, String install) {
    public static final Peer VALKEY = fromCondaForge("Valkey", "valkey-server", "Valkey", "valkey-server");
    public static final Peer REDIS = fromCondaForge("Redis", "redis-server", "Redis", "redis-server");
    public static final Peer VALKEY_BENCHMARK =
            fromCondaForge("valkey-benchmark", "valkey-benchmark", "valkey-benchmark", "valkey-server");
    public static final Peer KVROCKS = fromCondaForge("Kvrocks", "kvrocks", "kvrocks version", "kvrocks");
    public static final Peer ETCD = fromCondaForge("etcd", "etcd", "etcd Version", "etcd");
    public static final Peer WRK = new Peer("wrk", "wrk", "wrk", "apt-get install wrk");

    record Found(Path path, String version) {}

    private static Peer fromCondaForge(String name, String program, String signature, String condaPackage) {
        return new Peer(name, program, signature, "micromamba create -p DIR -c conda-forge " + condaPackage);
    }

    String howToInstall() {
        return "Install it with `" + install + "`; then put " + program + " on the PATH, or pass --peer " + program
                + "=PATH.";
    }

    /** The first program in these folders that really is this peer. */
    Optional<Found> search(String searchPath) {
        return Arrays.stream(searchPath.split(File.pathSeparator))
                .flatMap(folder -> identify(Path.of(folder, program)).stream())
                .findFirst();
    }

    Optional<Found> identify(Path candidate) {
        if (!Files.isRegularFile(candidate) || !Files.isExecutable(candidate)) {
            return Optional.empty();
        }
        Path path = candidate.toAbsolutePath();
        try {
            Process process = new ProcessBuilder(path.toString(), "--version")
                    .redirectErrorStream(true)
                    .start();
            if (!process.waitFor(20, TimeUnit.SECONDS)) {
                process.destroyForcibly();
                return Optional.empty();
            }
            return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> line.contains(signature))
                    .findFirst()
                    .map(version -> new Found(path, version.strip()));
        } catch (IOException notAProgram) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BenchFailure("interrupted while looking for " + program);
        }
    }
}
