package dev.tapekv.internal.cli.serve;

import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.server.PasswordFile;
import dev.tapekv.internal.server.PemFiles;
import dev.tapekv.internal.server.RenewableIdentity;
import dev.tapekv.internal.server.ServerOptions;
import java.nio.file.Path;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of {@code serve} that say who can reach it. */
final class ListenOptions {
    @Option(names = "--bind", paramLabel = "HOST", description = "The address to listen on. Default: 127.0.0.1.")
    String bind = "127.0.0.1";

    @Option(
            names = "--port",
            paramLabel = "PORT",
            converter = Converters.Port.class,
            description = "The TCP port; 0 is any free one. Default: 7777.")
    int port = 7777;

    @Option(
            names = "--http-port",
            paramLabel = "PORT|off",
            converter = Converters.PortOrOff.class,
            description = "The HTTP port; 0 is any free one, and off is none. Default: 8088.")
    int httpPort = 8088;

    @Option(names = "--password-file", paramLabel = "FILE", description = "Require the password in this file.")
    @Nullable
    Path passwordFile;

    @Option(names = "--tls-cert", paramLabel = "PEM", description = "Speak TLS on both ports, with this certificate.")
    @Nullable
    Path tlsCertificate;

    @Option(names = "--tls-key", paramLabel = "PEM", description = "The certificate's private key.")
    @Nullable
    Path tlsKey;

    @Option(
            names = "--insecure",
            description = "Allow listening beyond loopback without a password, and replicating without TLS.")
    boolean insecure;

    /** Null without TLS. Clients and the other members are shown the same one. */
    KeyManager @Nullable [] readIdentity(CommandLine command) {
        if ((tlsCertificate == null) != (tlsKey == null)) {
            throw new ParameterException(command, "--tls-cert and --tls-key must be given together");
        }
        if (tlsCertificate == null || tlsKey == null) {
            return null;
        }
        RenewableIdentity identity = new RenewableIdentity(tlsCertificate, tlsKey);
        identity.followFiles();
        return new KeyManager[] {identity};
    }

    ServerOptions toServerOptions(CommandLine command, KeyManager @Nullable [] identity) {
        if (port == httpPort && port != 0) {
            throw new ParameterException(command, "--port and --http-port are both " + port);
        }
        return new ServerOptions()
                .bind(bind)
                .port(port)
                .httpPort(httpPort)
                .insecure(insecure)
                .password(passwordFile == null ? null : new Password(PasswordFile.read(passwordFile)))
                .tls(identity == null ? null : PemFiles.serverContext(identity));
    }
}
