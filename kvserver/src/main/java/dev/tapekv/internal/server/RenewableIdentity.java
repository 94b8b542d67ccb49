package dev.tapekv.internal.server;

import java.lang.System.Logger.Level;
import java.net.Socket;
import java.nio.file.Path;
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

    private final FileFollower files;
    /** Only the thread that follows the files uses it. */
    private long renewals;

    /** Throws as {@link PemFiles#keyManagers} does. */
    public RenewableIdentity(Path certificateFile, Path keyFile) {
        this.certificateFile = certificateFile;
        this.keyFile = keyFile;
        files = new FileFollower("TLS certificate", List.of(certificateFile, keyFile), this::renew);
        current = new Version("0", (X509KeyManager) PemFiles.keyManagers(certificateFile, keyFile)[0]);
        previous = current;
    }

    public void followFiles() {
        files.start();
    }

    private void renew() {
        KeyManager[] renewed = PemFiles.keyManagers(certificateFile, keyFile);
        previous = current;
        current = new Version(Long.toString(++renewals), (X509KeyManager) renewed[0]);
        Instant until = getCertificateChain(current.alias)[0].getNotAfter().toInstant();
        LOG.log(Level.INFO, "now using the TLS certificate in " + certificateFile + ", valid until " + until);
        PemFiles.dateWarnings(renewed, null, Instant.now()).forEach(line -> LOG.log(Level.WARNING, line));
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
