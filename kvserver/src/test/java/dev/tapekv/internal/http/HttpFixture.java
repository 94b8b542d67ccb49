package dev.tapekv.internal.http;

import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A fresh server for each test, on a clock that the test moves, and one connection to it. */
abstract class HttpFixture {
    static final long START_MILLIS = 1_800_000_000_000L;

    final AtomicLong clockMillis = new AtomicLong(START_MILLIS);

    @TempDir
    Path data;

    TestServer server;
    RawHttp http;

    @BeforeEach
    void start() {
        start(new StoreOptions(), new ServerOptions());
    }

    void restart(StoreOptions storeOptions, ServerOptions serverOptions) {
        stop();
        start(storeOptions, serverOptions);
    }

    private void start(StoreOptions storeOptions, ServerOptions serverOptions) {
        server = TestServer.start(data, storeOptions.clock(clockMillis::get), serverOptions);
        http = connect();
    }

    @AfterEach
    void stop() {
        http.close();
        server.close();
    }

    RawHttp connect() {
        return new RawHttp(server.server().httpPort());
    }

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }
}
