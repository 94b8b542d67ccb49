package dev.tapekv.internal.http.exchange;

import dev.tapekv.internal.config.Password;
import java.net.InetSocketAddress;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where and how to listen.
 *
 * @param stallPeriod a request whose client moves next to nothing for this long is dropped
 */
public record HttpSettings(
        InetSocketAddress address,
        @Nullable Password password,
        @Nullable SSLContext tls,
        int maxConnections,
        Duration stallPeriod) {
    private static final int MAX_CONNECTIONS = 10_000;
    /** Covers what a connection holds without charging it to the shared budget. */
    private static final int HEAP_BYTES_PER_CONNECTION = 128 << 10;

    /** Settings with the limits that suit this JVM's heap. */
    public static HttpSettings of(InetSocketAddress address, @Nullable Password password, @Nullable SSLContext tls) {
        int connections = (int) Math.min(MAX_CONNECTIONS, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_CONNECTION);
        return new HttpSettings(address, password, tls, connections, Duration.ofSeconds(30));
    }
}
