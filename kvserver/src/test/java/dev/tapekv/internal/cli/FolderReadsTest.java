package dev.tapekv.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.cli.Tool.Result;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tools with {@code --data}. */
class FolderReadsTest {
    @TempDir
    Path folder;

    @Test
    void answerAsTheServerDoesWhileItRunsAndAfterwards() {
        Tool direct = new Tool("--data", folder.toString());
        Result export;
        try (TestServer server = TestServer.start(folder);
                RespClient client = server.connect()) {
            client.call("MSET", "b", "2", "a", "1", "c", "3");
            client.call("SELECT", 5);
            client.call("SET", "large", "x".repeat(300_000));
            assertThat(direct.run("get", "b")).isEqualTo(Result.done("2"));
            assertThat(direct.run("get", "z")).isEqualTo(Tool.on(server).run("get", "z"));
            export = Tool.on(server).run("export");
        }
        assertThat(direct.run("scan", "--reverse", "--to", "c")).isEqualTo(Result.done("b\na\n"));
        assertThat(direct.run("export")).isEqualTo(export);
        assertThat(export.out().lines()).hasSize(4);
    }

    @Test
    void sayWhatIsWrong() {
        Tool direct = new Tool("--data", folder.toString());
        assertThat(direct.run("get", "key").err()).contains("holds no store");
        assertThat(direct.run("scan", "--url", "tapekv://127.0.0.1:1").err()).contains("not both");
        assertThat(folder).isEmptyDirectory();
    }
}
