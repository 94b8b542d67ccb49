package dev.tapekv.internal.server;

import java.lang.System.Logger.Level;
import java.net.Socket;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Trusts the certificates that a PEM file holds at the time, and those that they have signed. */
public final class RenewableAuthority extends X509ExtendedTrustManager {
    private static final System.Logger LOG = System.getLogger(RenewableAuthority.class.getName());

    private final FileFollower files;
    private final Path file;
    private volatile X509ExtendedTrustManager current;

    /** Throws as {@link PemFiles#trustManager} does. */
    public RenewableAuthority(Path file) {
        this.file = file;
        files = new FileFollower("TLS authority", List.of(file), this::renew);
        current = PemFiles.trustManager(file);
    }

    public void followFile() {
        files.start();
    }

    private void renew() {
        current = PemFiles.trustManager(file);
        LOG.log(Level.INFO, "now trusting the TLS certificates in " + file);
        PemFiles.dateWarnings(List.of(getAcceptedIssuers()), Instant.now())
                .forEach(line -> LOG.log(Level.WARNING, line));
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return current.getAcceptedIssuers();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        current.checkClientTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        current.checkClientTrusted(chain, authType, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        current.checkClientTrusted(chain, authType, engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        current.checkServerTrusted(chain, authType);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        current.checkServerTrusted(chain, authType, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        current.checkServerTrusted(chain, authType, engine);
    }
}
