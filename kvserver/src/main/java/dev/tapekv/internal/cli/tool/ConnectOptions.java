package dev.tapekv.internal.cli.tool;

import dev.tapekv.internal.remote.Address;
import dev.tapekv.internal.remote.CommandSocket;
import dev.tapekv.internal.remote.ReplyStream;
import dev.tapekv.internal.remote.ServerConnection;
import dev.tapekv.internal.server.PasswordFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Which server a command talks to. */
public final class ConnectOptions {
    private static final String DEFAULT_URL = "tapekv://127.0.0.1:7777";
    /** Long enough for the largest value on a slow link. */
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @Spec(Spec.Target.MIXEE)
    CommandSpec spec;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "tapekv://HOST:PORT, or tapekvs:// for TLS. Default: TAPEKV_URL, or " + DEFAULT_URL + ".")
    public String url = variable("TAPEKV_URL", DEFAULT_URL);

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "A file that holds the server's password. Default: TAPEKV_PASSWORD_FILE.")
    @Nullable
    Path passwordFile;

    @Option(
            names = "--tls-ca",
            paramLabel = "PEM",
            description = "Trust these certificates in place of the JDK's. Default: TAPEKV_TLS_CA.")
    @Nullable
    Path tlsCa;

    public ServerConnection connect() {
        return connect(TIMEOUT);
    }

    public ServerConnection connect(Duration timeout) {
        return ServerConnection.open(url, password(), trustedCa(), timeout);
    }

    public CommandSocket commands() throws IOException {
        Path ca = trustedCa();
        return new CommandSocket(Address.parseAll(url), "default", password(), ca, TIMEOUT);
    }

    public ReplyStream stream(String command) throws IOException {
        return ReplyStream.open(url, password(), trustedCa(), TIMEOUT, command);
    }

    private byte @Nullable [] password() {
        Path file = passwordFile != null ? passwordFile : pathIn("TAPEKV_PASSWORD_FILE");
        return file == null ? null : PasswordFile.read(file);
    }

    private @Nullable Path trustedCa() {
        if (usesTls()) {
            return tlsCa != null ? tlsCa : pathIn("TAPEKV_TLS_CA");
        }
        if (tlsCa != null) {
            throw new ParameterException(spec.commandLine(), "--tls-ca needs a URL that starts with tapekvs://");
        }
        return null;
    }

    private boolean usesTls() {
        try {
            return Address.parseAll(url).get(0).tls();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage());
        }
    }

    private static @Nullable Path pathIn(String variableName) {
        String value = variable(variableName, "");
        return value.isEmpty() ? null : Path.of(value);
    }

    private static String variable(String name, String otherwise) {
        String value = System.getenv(name);
        return value == null || value.isBlank() ? otherwise : value.strip();
    }
}
