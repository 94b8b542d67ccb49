package dev.tapekv.internal.cli.serve;

import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.server.RenewableAuthority;
import dev.tapekv.internal.server.ServerOptions;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of {@code serve} that make it a member of a cluster. */
final class MemberOptions {
    @Option(names = "--node", paramLabel = "ID", description = "Be this member of the cluster.")
    @Nullable
    String node;

    @Option(
            names = "--cluster",
            paramLabel = "MEMBERS",
            description = "The members, this one included, as " + MemberAddress.FORM + ",...")
    @Nullable
    String cluster;

    @Option(
            names = "--tls-ca",
            paramLabel = "PEM",
            description = "Members use TLS, and accept each other's certificates if this authority signed them.")
    @Nullable
    Path tlsCa;

    /** Null for a single server. A member's own item of {@code --cluster} tells {@code listen} where to listen. */
    @Nullable
    ClusterOptions toClusterOptions(
            CommandLine command, Path data, ListenOptions listen, KeyManager @Nullable [] identity) {
        if (node == null && cluster == null) {
            return null;
        }
        if (node == null || cluster == null) {
            throw new ParameterException(command, "--node and --cluster must be given together");
        }
        List<MemberAddress> members;
        try {
            members = MemberAddress.parseList(cluster);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command, "in --cluster, " + e.getMessage());
        }
        MemberAddress self = members.stream()
                .filter(member -> member.id().equals(node))
                .findFirst()
                .orElseThrow(() -> new ParameterException(command, "--node " + node + " is not in --cluster"));
        listen.bind = isGiven(command, "--bind") ? listen.bind : self.host();
        listen.port = agreedPort(command, "--port", listen.port, self.port());
        if (listen.httpPort != ServerOptions.OFF) {
            listen.httpPort = agreedPort(command, "--http-port", listen.httpPort, self.httpPort());
        }
        return new ClusterOptions(
                data,
                self,
                members,
                listen.bind,
                tls(command, identity),
                listen.insecure,
                FeatureLevel.LATEST,
                ServerLog::info);
    }

    private ClusterOptions.@Nullable Tls tls(CommandLine command, KeyManager @Nullable [] identity) {
        if (tlsCa == null) {
            return null;
        }
        if (identity == null) {
            throw new ParameterException(command, "--tls-ca needs this member's own --tls-cert and --tls-key");
        }
        RenewableAuthority authority = new RenewableAuthority(tlsCa);
        authority.followFile();
        return new ClusterOptions.Tls(identity[0], authority);
    }

    private static int agreedPort(CommandLine command, String option, int given, int listed) {
        if (isGiven(command, option) && given != listed) {
            throw new ParameterException(command, option + " is " + given + ", but --cluster says " + listed);
        }
        return listed;
    }

    private static boolean isGiven(CommandLine command, String option) {
        return command.getParseResult().hasMatchedOption(option)
                || new EnvironmentDefaults()
                                .defaultValue(command.getCommandSpec().findOption(option))
                        != null;
    }
}
