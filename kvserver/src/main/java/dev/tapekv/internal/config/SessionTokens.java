package dev.tapekv.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * What a browser keeps in place of the password: a moment of expiry, signed with the password. The server keeps nothing,
 * so a token outlives a restart, holds on every member of a cluster, and ends when the password changes.
 */
public final class SessionTokens {
    public static final Duration LIFETIME = Duration.ofHours(12);

    private static final String ALGORITHM = "HmacSHA256";
    private static final Pattern TOKEN = Pattern.compile("([0-9]{1,18})\\.[0-9a-f]{64}");

    private final SecretKeySpec key;

    SessionTokens(byte[] passwordDigest) {
        key = new SecretKeySpec(passwordDigest, ALGORITHM);
    }

    public String issue(long expiresAtMillis) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            byte[] signature = mac.doFinal(("TapeKV session until " + expiresAtMillis).getBytes(ISO_8859_1));
            return expiresAtMillis + "." + HexFormat.of().formatHex(signature);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has " + ALGORITHM, e);
        }
    }

    public boolean isValid(String token, long nowMillis) {
        Matcher parts = TOKEN.matcher(token);
        if (!parts.matches()) {
            return false;
        }
        long expiresAtMillis = Long.parseLong(parts.group(1));
        return nowMillis < expiresAtMillis
                && MessageDigest.isEqual(issue(expiresAtMillis).getBytes(ISO_8859_1), token.getBytes(ISO_8859_1));
    }
}
