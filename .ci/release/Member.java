import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A member's process, of either version, and requests to it. */
final class Member {
    /** The request did not succeed, for a reason that a restart explains. It may have been applied. */
    static final class Unavailable extends IOException {
        Unavailable(String message) {
            super(message);
        }
    }

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final String id;
    private final int port;
    private final Path work;
    private volatile Process process;
    private volatile String launcher;

    /** It takes three ports from {@code port} on. */
    Member(String id, int port, Path work) {
        this.id = id;
        this.port = port;
        this.work = work;
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    String clusterItem() {
        return id + "=" + address() + ":" + (port + 1) + ":" + (port + 2);
    }

    boolean runs(String launcher) {
        return launcher.equals(this.launcher);
    }

    void start(String launcher, String cluster) throws IOException {
        this.launcher = launcher;
        ProcessBuilder builder = new ProcessBuilder(
                        launcher, "serve", "--data", id, "--plugins", "plugins", "--node", id, "--cluster", cluster)
                .directory(work.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(work.resolve(id + ".log").toFile()));
        builder.environment().put("JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        process = builder.start();
    }

    void stop() throws InterruptedException {
        process.destroy();
        Checks.expect(true, process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS), id + " stops on SIGTERM");
    }

    void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    boolean isAlive() {
        return process.isAlive();
    }

    boolean leads() throws IOException, InterruptedException {
        return metric("tapekv_cluster_role{role=\"leader\"}") == 1;
    }

    double metric(String name) throws IOException, InterruptedException {
        return http("GET", "/metrics", "")
                .body()
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError(id + " has no metric " + name));
    }

    HttpResponse<String> http(String method, String path, String body, String... headers)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + (port + 1) + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .timeout(PATIENCE);
        if (headers.length > 0) {
            request.headers(headers);
        }
        HttpResponse<String> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() == 503 || response.statusCode() == 504) {
            throw new Unavailable(response.body());
        }
        return response;
    }

    /** Sends commands, whose words hold no spaces, in one pipeline. Returns the lines of the replies. */
    List<String> resp(String... commands) throws IOException {
        StringBuilder requests = new StringBuilder();
        for (String command : commands) {
            requests.append(command).append("\r\n");
        }
        try (Socket socket = new Socket("127.0.0.1", port)) {
            socket.setSoTimeout((int) PATIENCE.toMillis());
            socket.getOutputStream().write((requests + "QUIT\r\n").getBytes(UTF_8));
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            List<String> lines = in.lines().toList();
            if (lines.size() <= commands.length
                    || lines.stream().anyMatch(line -> line.startsWith("-TRYAGAIN") || line.startsWith("-UNKNOWN"))) {
                throw new Unavailable(lines.toString());
            }
            return lines.subList(0, lines.size() - 1);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }
}
