package dev.tapekv.internal.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.internal.store.support.PeriodicTask;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * A TLS identity that follows its PEM files. A handshake asks for an alias, and then for that one's key and certificates.
 * Each version has its own alias, so a renewal in between cannot give it one's key and the other's certificate.
 */
public final class RenewableIdentity extends X509ExtendedKeyManager {
    private static final System.Logger LOG = System.getLogger(RenewableIdentity.class.getName());

    private record Version(String alias, X509KeyManager keys) {}

    private final Path certificateFile;
    private final Path keyFile;
    private volatile Version current;
    private volatile Version previous;

    // Only the thread that checks uses these.
    private String seenStamp;
    private String triedStamp;
    private long renewals;

    /** Throws as {@link PemFiles#keyManagers} does. */
    public RenewableIdentity(Path certificateFile, Path keyFile) {
        this.certificateFile = certificateFile;
        this.keyFile = keyFile;
        seenStamp = stampOf(certificateFile) + stampOf(keyFile);
        triedStamp = seenStamp;
        current = new Version("0", (X509KeyManager) PemFiles.keyManagers(certificateFile, keyFile)[0]);
        previous = current;
    }

    /** For as long as the process runs. */
    public void followFiles() {
        new PeriodicTask(
                        "tapekv-certificate",
                        SECONDS.toNanos(1),
                        this::check,
                        failure -> LOG.log(Level.ERROR, "cannot check the TLS certificate's files", failure))
                .start();
    }

    /** Reads files that have changed and then stayed alike since the last check, since a renewal writes them one by one. */
    void check() {
        String stamp = stampOf(certificateFile) + stampOf(keyFile);
        if (stamp.equals(seenStamp) && !stamp.equals(triedStamp)) {
            renew(stamp);
        }
        seenStamp = stamp;
    }

    private void renew(String stamp) {
        try {
            KeyManager[] renewed = PemFiles.keyManagers(certificateFile, keyFile);
            previous = current;
            current = new Version(Long.toString(++renewals), (X509KeyManager) renewed[0]);
            Instant until = getCertificateChain(current.alias)[0].getNotAfter().toInstant();
            LOG.log(Level.INFO, "now using the TLS certificate in " + certificateFile + ", valid until " + until);
            PemFiles.dateWarnings(renewed, null, Instant.now()).forEach(line -> LOG.log(Level.WARNING, line));
        } catch (StartupException e) {
            LOG.log(Level.WARNING, "the old TLS certificate stays in use: " + e.getMessage());
        }
        triedStamp = stamp;
    }

    /** Links are followed, so it also changes when one is pointed elsewhere. A pipe cannot be read twice, and has none. */
    private static String stampOf(Path file) {
        try {
            BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
            List<Object> stamp = List.of(
                    String.valueOf(seen.fileKey()), seen.lastModifiedTime(), seen.size(), Files.isReadable(file));
            return seen.isRegularFile() ? stamp.toString() : "";
        } catch (IOException missing) {
            return "missing";
        }
    }

    private X509KeyManager keysOf(String alias) {
        Version newest = current;
        Version older = previous;
        return alias.equals(older.alias) ? older.keys : newest.keys;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return keysOf(alias).getCertificateChain(PemFiles.ALIAS);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return keysOf(alias).getPrivateKey(PemFiles.ALIAS);
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, @Nullable Socket socket) {
        Version version = current;
        return version.keys.chooseServerAlias(keyType, issuers, socket) == null ? null : version.alias;
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, @Nullable Socket socket) {
        Version version = current;
        return version.keys.chooseClientAlias(keyTypes, issuers, socket) == null ? null : version.alias;
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        return chooseServerAlias(keyType, issuers, null);
    }

    @Override
    public @Nullable String chooseEngineClientAlias(String[] keyTypes, Principal[] issuers, SSLEngine engine) {
        return chooseClientAlias(keyTypes, issuers, null);
    }

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
        String alias = chooseServerAlias(keyType, issuers, null);
        return alias == null ? null : new String[] {alias};
    }

    @Override
    public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
        return getServerAliases(keyType, issuers);
    }
}
