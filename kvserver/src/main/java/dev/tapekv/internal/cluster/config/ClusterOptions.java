package dev.tapekv.internal.cluster.config;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.disk.FolderTree;
import dev.tapekv.internal.disk.LocalDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * How to run a member.
 *
 * @param listed {@code self} and those to found a cluster with, or to find it through; after that its log has the say
 * @param knownLevel the latest, unless a test has the member stand in for an older version
 * @param log gets one line for each thing that an operator should know of, from any thread
 */
public record ClusterOptions(
        Path folder,
        MemberAddress self,
        List<MemberAddress> listed,
        String bindHost,
        @Nullable Tls tls,
        boolean insecure,
        FeatureLevel knownLevel,
        Consumer<String> log) {
    /** Each end of a connection between members must show a certificate that {@code authority} trusts. */
    public record Tls(KeyManager identity, TrustManager authority) {}

    /** @throws TapeKvException if other machines could pose as members */
    public ClusterOptions {
        checkExposure(bindHost, tls, insecure);
        listed.forEach(member -> checkExposure(member.host(), tls, insecure));
    }

    public FolderTree disk() {
        return new LocalDisk(folder);
    }

    public void checkMayTalkTo(MemberAddress member) {
        checkExposure(member.host(), tls, insecure);
    }

    public List<MemberAddress> others() {
        return listed.stream().filter(member -> !member.equals(self)).toList();
    }

    private static void checkExposure(String host, @Nullable Tls tls, boolean insecure) {
        if (tls == null && !insecure && !MemberAddress.isLoopback(host)) {
            throw new TapeKvException("refusing to replicate through " + host + " without TLS, because other machines"
                    + " could pose as members; give --tls-ca with --tls-cert and --tls-key, or --insecure");
        }
    }
}
