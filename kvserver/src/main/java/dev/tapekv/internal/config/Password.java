package dev.tapekv.internal.config;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The server's password. Only its digest is kept, so a comparison takes the same time whatever matches. */
public final class Password {
    private final byte[] digest;

    public Password(byte[] secret) {
        digest = sha256(secret);
    }

    public boolean matches(byte[] attempt) {
        return MessageDigest.isEqual(digest, sha256(attempt));
    }

    private static byte[] sha256(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
