package dev.tapekv.internal.server;

import dev.tapekv.internal.remote.Pem;
import java.security.cert.X509Certificate;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** A TLS identity from the PEM files that OpenSSL and certificate authorities give out. */
public final class PemFiles {
    private static final char[] NO_PASSWORD = {};
    private static final int DER_SEQUENCE = 0x30;
    private static final int DER_OCTET_STRING = 0x04;
    private static final byte[] DER_ZERO = {0x02, 0x01, 0x00};

    private PemFiles() {}

    /** Throws {@link StartupException} if a file is unreadable, or the two do not belong together. */
    public static SSLContext serverContext(Path certificateFile, Path keyFile) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keyManagers(certificateFile, keyFile), null, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new StartupException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    /** The certificate file has the server's own certificate first, and then any intermediate ones. */
    public static KeyManager[] keyManagers(Path certificateFile, Path keyFile) {
        List<X509Certificate> chain = certificates(certificateFile);
        PublicKey publicKey = chain.get(0).getPublicKey();
        Pem keyBlock = keyBlock(keyFile);
        try {
            PrivateKey key = KeyFactory.getInstance(publicKey.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(asPkcs8(keyBlock, publicKey)));
            checkPair(key, publicKey);
            KeyStore keys = KeyStore.getInstance("PKCS12");
            keys.load(null, null);
            keys.setKeyEntry("tapekv", key, NO_PASSWORD, chain.toArray(Certificate[]::new));
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(keys, NO_PASSWORD);
            return factory.getKeyManagers();
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new StartupException(
                    "the TLS key in " + keyFile + " does not go with the certificate in " + certificateFile + ": "
                            + e.getMessage(),
                    e);
        }
    }

    /** Trusts the certificates in the file, and those that they have signed. */
    public static TrustManager trustManager(Path authorityFile) {
        try {
            return Pem.trusting(certificates(authorityFile))[0];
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
            throw new GeneralSecurityException("they are not a pair");
        }
    }
}
