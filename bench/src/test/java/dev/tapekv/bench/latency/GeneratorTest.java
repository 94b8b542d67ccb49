package dev.tapekv.bench.latency;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.servers.KeySpace;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.FutureTask;
import java.util.function.LongFunction;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class GeneratorTest {
    private static final long TURN_MILLIS = 100;

    @Test
    void aStallCountsAgainstEveryRequestThatItHeldUp() throws Exception {
        Histogram latencies = generate(3 * TURN_MILLIS, KeySpace::value);

        assertThat(latencies.getTotalCount()).isEqualTo(100);
        // A lower bound, which a slow machine cannot break. Timed from the send, only the first request would be late.
        assertThat(latencies.getMinValue()).isGreaterThan(TURN_MILLIS * 1_000_000);
    }

    @Test
    void anotherKeysValueFailsTheRun() {
        assertThatThrownBy(() -> generate(0, number -> KeySpace.value(number + 1)))
                .isInstanceOf(BenchFailure.class)
                .hasMessageStartingWith("expected the reply $100");
    }

    /** Sends a GET every millisecond to a server that stalls once, and then answers each in two pieces. */
    private static Histogram generate(long stallMillis, LongFunction<String> values) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            new Thread(new FutureTask<>(() -> serve(listener, stallMillis, values))).start();
            Traffic.Mix gets = new Traffic.Mix(100, 1000, 0, 1, KeySpace.VALUE_BYTES);
            return Generator.generate(
                            new Traffic(listener.getLocalPort(), 1, 1000, TURN_MILLIS * 1_000_000, 1, gets, 0))
                    .latencies();
        }
    }

    private static int serve(ServerSocket listener, long stallMillis, LongFunction<String> values) throws Exception {
        int answered = 0;
        try (Socket socket = listener.accept()) {
            socket.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                if (line.startsWith(KeySpace.KEY_PREFIX)) {
                    Thread.sleep(answered++ == 0 ? stallMillis : 0);
                    String value = values.apply(Long.parseLong(line.substring(KeySpace.KEY_PREFIX.length())));
                    socket.getOutputStream().write("$100\r\n".getBytes(ISO_8859_1));
                    socket.getOutputStream().write((value + "\r\n").getBytes(ISO_8859_1));
                }
            }
        }
        return answered;
    }
}
