package dev.tapekv.internal.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** The versions that the server reports. */
public final class Version {
    /** Written into a resource by the build. */
    public static final String TAPEKV = read();

    /** Clients choose commands by the Redis version that a server names; this is the one whose behaviour we follow. */
    public static final String REDIS = "7.2.4";

    private Version() {}

    private static String read() {
        try (InputStream in = Objects.requireNonNull(Version.class.getResourceAsStream("version.txt"))) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
