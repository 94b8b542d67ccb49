package dev.tapekv.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.json.Json;
import dev.tapekv.internal.remote.Pem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** A TLS identity from the PEM files that OpenSSL and certificate authorities give out. */
public final class PemFiles {
    static final String ALIAS = "tapekv";
    private static final char[] NO_PASSWORD = {};
    private static final int DER_SEQUENCE = 0x30;
    private static final int DER_OCTET_STRING = 0x04;
    private static final byte[] DER_ZERO = {0x02, 0x01, 0x00};

    private PemFiles() {}

    public static SSLContext serverContext(KeyManager[] identity) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identity, null, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new StartupException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    /**
     * The certificate file has the server's own certificate first, and then any intermediate ones. Throws {@link
     * StartupException} if a file is unreadable, or the two do not belong together.
     */
    public static KeyManager[] keyManagers(Path certificateFile, Path keyFile) {
        List<X509Certificate> chain = certificates(certificateFile);
        checkOrder(chain, certificateFile);
        PrivateKey key = privateKey(keyFile, chain.get(0), certificateFile);
        try {
            KeyStore keys = KeyStore.getInstance("PKCS12");
            keys.load(null, null);
            keys.setKeyEntry(ALIAS, key, NO_PASSWORD, chain.toArray(X509Certificate[]::new));
            KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
            factory.init(keys, NO_PASSWORD);
            return factory.getKeyManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw new StartupException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    /** A line for each of the identity's and the authority's certificates that a peer would refuse for its dates. */
    public static List<String> dateWarnings(KeyManager[] identity, @Nullable TrustManager authority, Instant now) {
        List<X509Certificate> all = new ArrayList<>(List.of(((X509KeyManager) identity[0]).getCertificateChain(ALIAS)));
        if (authority instanceof X509TrustManager trust) {
            all.addAll(List.of(trust.getAcceptedIssuers()));
        }
        return dateWarnings(all, now);
    }

    static List<String> dateWarnings(List<X509Certificate> certificates, Instant now) {
        List<String> warnings = new ArrayList<>();
        for (X509Certificate certificate : new LinkedHashSet<>(certificates)) {
            Instant from = certificate.getNotBefore().toInstant();
            Instant until = certificate.getNotAfter().toInstant();
            if (now.isBefore(from) || now.isAfter(until)) {
                warnings.add("the TLS certificate " + nameOf(certificate)
                        + (now.isBefore(from) ? " is not valid before " + from : " expired at " + until));
            }
        }
        return warnings;
    }

    /** Trusts the certificates in the file, and those that they have signed. */
    public static X509ExtendedTrustManager trustManager(Path authorityFile) {
        try {
            return (X509ExtendedTrustManager) Pem.trusting(certificates(authorityFile))[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new StartupException("cannot trust " + authorityFile + ": " + e.getMessage(), e);
        }
    }

    private static List<X509Certificate> certificates(Path file) {
        try {
            return Pem.certificates(blocks(file, "TLS certificate", "CERTIFICATE"));
        } catch (GeneralSecurityException e) {
            throw new StartupException("the TLS certificate in " + file + " is damaged: " + e.getMessage(), e);
        }
    }

    private static void checkOrder(List<X509Certificate> chain, Path file) {
        for (X509Certificate certificate : chain) {
            if (Collections.frequency(chain, certificate) > 1) {
                throw new StartupException("the TLS certificate " + nameOf(certificate) + " is in " + file + " twice");
            }
        }
        for (int i = 1; i < chain.size(); i++) {
            if (!chain.get(i - 1).getIssuerX500Principal().equals(chain.get(i).getSubjectX500Principal())) {
                throw new StartupException("the TLS certificates in " + file + " are out of order, or not one chain: "
                        + nameOf(chain.get(i - 1)) + " is followed by " + nameOf(chain.get(i)) + ", which did not issue"
                        + " it; put the server's own first, and then each one's issuer");
            }
        }
    }

    private static PrivateKey privateKey(Path file, X509Certificate certificate, Path certificateFile) {
        PublicKey publicKey = certificate.getPublicKey();
        String problem = "it is damaged, or is no " + publicKey.getAlgorithm() + " key";
        try {
            PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(asPkcs8(keyBlock(file), publicKey)));
            problem = "they are not a pair";
            checkPair(key, publicKey);
            return key;
        } catch (GeneralSecurityException e) {
            throw new StartupException(
                    "the TLS key in " + file + " does not go with the certificate " + nameOf(certificate) + " in "
                            + certificateFile + ": " + problem,
                    e);
        }
    }

    private static String nameOf(X509Certificate certificate) {
        return Json.quote(certificate.getSubjectX500Principal().getName());
    }

    private static Pem keyBlock(Path file) {
        Pem block = blocks(file, "TLS key", "PRIVATE KEY").get(0);
        if (block.label().contains("ENCRYPTED") || block.body().contains("ENCRYPTED")) {
            throw new StartupException("the TLS key in " + file + " is encrypted; decrypt it with 'openssl pkey'");
        }
        return block;
    }

    private static List<Pem> blocks(Path file, String what, String labelEnd) {
        List<Pem> blocks = Pem.blocks(new String(SmallFiles.read(file, what), ISO_8859_1), labelEnd);
        if (blocks.isEmpty()) {
            throw new StartupException("the " + what + " " + file + " has no '-----BEGIN " + labelEnd + "-----' block");
        }
        return blocks;
    }

    /** The older "RSA PRIVATE KEY" and "EC PRIVATE KEY" lack only PKCS #8's envelope, which names the algorithm. */
    private static byte[] asPkcs8(Pem block, PublicKey publicKey) throws GeneralSecurityException {
        if (block.label().equals("PRIVATE KEY")) {
            return block.bytes();
        }
        // An encoded public key is a sequence that starts with that name, which is always under 128 bytes long.
        byte[] encoded = publicKey.getEncoded();
        int start = 2 + (encoded[1] < 0 ? encoded[1] & 0x7f : 0);
        byte[] algorithm = Arrays.copyOfRange(encoded, start, start + 2 + encoded[start + 1]);
        return der(DER_SEQUENCE, DER_ZERO, algorithm, der(DER_OCTET_STRING, block.bytes()));
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0xff) {
            out.write(0x82);
            out.write(length >> 8);
        } else if (length > 0x7f) {
            out.write(0x81);
        }
        out.write(length);
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }

    /** A wrong key would otherwise show only as a failed handshake, on the client. */
    private static void checkPair(PrivateKey key, PublicKey publicKey) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        signature.update(DER_ZERO);
        byte[] signed = signature.sign();
        signature.initVerify(publicKey);
        signature.update(DER_ZERO);
        if (!signature.verify(signed)) {
            throw new GeneralSecurityException("the signature does not verify");
        }
    }
}
