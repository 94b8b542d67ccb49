package dev.tapekv.internal.procedure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Procedure;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A caller whose result does not fit in the memory budget is never told that nothing changed when something did. */
@Timeout(120)
class NoRoomForResultTest {
    private static final int BUDGET_BYTES = 2 << 20;
    private static final byte[] KEY = {'k'};

    private TestServer server;
    private RespClient client;

    @BeforeEach
    void start(@TempDir Path data) {
        Procedures procedures = Procedures.NONE
                .with("atomic", Procedure.atomic((store, arguments) -> {
                    store.put(KEY, KEY);
                    return new byte[2 * BUDGET_BYTES];
                }))
                .with("blocking", Procedure.blocking((store, writes, arguments) -> {
                    writes.put(KEY, KEY);
                    return new byte[2 * BUDGET_BYTES];
                }));
        ServerOptions options = new ServerOptions().procedures(procedures).budget(new MemoryBudget(BUDGET_BYTES));
        server = TestServer.start(data, new StoreOptions(), options);
        client = server.connect();
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    @Test
    void anAtomicCallIsUndone() {
        assertThat(client.text("FCALL", "atomic", "0")).startsWith("-LIMIT");
        assertThat(client.text("GET", "k")).isNull();
    }

    @Test
    void aBlockingCallSaysThatItRan() {
        assertThat(client.text("FCALL", "blocking", "0")).startsWith("-UNKNOWN the procedure ran");
        assertThat(client.text("GET", "k")).isEqualTo("k");
    }

    @Test
    void httpHangsUp() throws IOException {
        try (RawHttp http = new RawHttp(server.server().httpPort())) {
            http.send(RawHttp.head("POST", "/procedures/atomic", "Content-Length: 0"));
            assertThat(http.awaitClose()).isZero();
        }
        assertThat(client.text("GET", "k")).isEqualTo("k");
    }
}
