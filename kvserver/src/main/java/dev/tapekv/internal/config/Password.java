package dev.tapekv.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The server's password. Only its digest is kept, so a comparison takes the same time whatever matches. */
public final class Password {
    private final byte[] digest;
    private final byte[] headerDigest;

    public Password(byte[] secret) {
        digest = sha256(secret);
        String inHeader = new String(secret, ISO_8859_1).replaceAll("^[ \t]+|(?<=[ \t])[ \t]+|[ \t]+\\z", "");
        headerDigest = sha256(inHeader.getBytes(ISO_8859_1));
    }

    public boolean matches(byte[] attempt) {
        return MessageDigest.isEqual(digest, sha256(attempt));
    }

    /** For what is left of a password in an HTTP header: the parser drops blanks at its ends, and those after a blank. */
    public boolean matchesHeaderText(byte[] attempt) {
        return MessageDigest.isEqual(headerDigest, sha256(attempt));
    }

    public SessionTokens sessionTokens() {
        return new SessionTokens(digest);
    }

    private static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
