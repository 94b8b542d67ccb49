package dev.tapekv.internal.cli;

import static dev.tapekv.internal.cli.Tool.Result.done;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.cli.Tool.Result;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ExportImportTest {
    @TempDir
    Path temp;

    private TestServer server;
    private Path file;

    @BeforeEach
    void start() {
        server = TestServer.start(temp.resolve("data"));
        file = temp.resolve("keys.jsonl");
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private Tool tool() {
        return Tool.on(server);
    }

    private static String lines(int count, int valueBytes) {
        return IntStream.range(0, count)
                .mapToObj(i -> "{\"key\":\"k" + i + "\",\"value\":\"" + "v".repeat(valueBytes) + "\"}\n")
                .collect(Collectors.joining());
    }

    @Test
    void whatIsImportedIsExportedAgain() throws IOException {
        List<String> entries = List.of(
                "{\"key\":\"\",\"value\":\"\"}",
                "{\"key\":\"é\\n\",\"value\":\"😀\\u0000\\\"\"}",
                "{\"key_base64\":\"/w==\",\"value_base64\":\"gAE=\"}",
                "{\"key\":\"page\",\"value\":\"<p>\",\"expires_at\":32503680000000,\"content_type\":\"text/html\"}",
                "{\"key\":\"large\",\"value\":\"" + "x".repeat(3 << 20) + "\",\"expires_at\":32503680000000}");
        Files.write(file, entries);

        assertThat(tool().run("import", file)).isEqualTo(done("Imported 5 keys\n"));
        Files.delete(file);
        assertThat(tool().run("export", file).out()).startsWith("Exported 5 keys");

        assertThat(Files.readAllLines(file)).containsExactlyInAnyOrderElementsOf(entries);
        assertThat(tool().run("export").out()).hasSize((int) Files.size(file));
    }

    @Test
    void aPrefixIsExportedInKeyOrder() throws IOException {
        String binary = "{\"key_base64\":\"/wA=\",\"value\":\"v\"}\n";
        tool().reading(lines(2000, 1) + binary).run("import", "-");

        assertThat(tool().run("export", file, "--prefix", "k1").out()).startsWith("Exported 1,111 keys");
        assertThat(Files.readAllLines(file))
                .isEqualTo(lines(2000, 1)
                        .lines()
                        .filter(line -> line.contains("\"k1"))
                        .sorted()
                        .toList());
        assertThat(tool().run("export", "--base64", "--prefix", "/w==")).isEqualTo(done(binary));
        assertThat(tool().run("export", "--prefix", "none")).isEqualTo(done(""));
    }

    @Test
    void theLastLineOfAKeyWinsAndAnExpiredOneIsGone() {
        String input = """
                {"key":"a","value":"1"}
                {"key":"a","value":"2"}
                {"key":"b","value":"3","expires_at":1000}""";

        assertThat(tool().reading(input).run("import", "-").out()).contains("3 keys", "1 had expired");
        assertThat(tool().run("export")).isEqualTo(done("{\"key\":\"a\",\"value\":\"2\"}\n"));
    }

    @Test
    void aBadLastLineLeavesTheStoreUntouched() throws IOException {
        String input = lines(5000, 10) + "{\"key\":\"k\",\"valeu\":\"v\"}\n";
        Files.writeString(file, input);

        for (Result result :
                List.of(tool().run("import", file), tool().reading(input).run("import", "-"))) {
            assertThat(result.status()).isEqualTo(1);
            assertThat(result.err())
                    .contains("line 5001", "valeu", "nothing was written")
                    .hasLineCount(1);
        }
        assertThat(server.store().stats().keys()).isZero();
    }

    @Test
    void aFullDiskSaysHowFarTheImportCame() {
        StoreOptions small = new StoreOptions().maxDiskBytes(4 << 20);
        try (TestServer full = TestServer.start(temp.resolve("small"), small, TestServer.tcpOnly())) {
            Result result = Tool.on(full).reading(lines(5000, 1000)).run("import", "-");

            assertThat(result.status()).isEqualTo(1);
            assertThat(result.err()).contains("after " + full.store().stats().keys() + " of 5000 keys", "--max-disk");
        }
    }

    @Test
    void onlyATerminalIsShownProgress() {
        assertThat(tool().reading(lines(3000, 1)).run("import", "-").err()).isEmpty();
        assertThat(tool().atTerminal()
                        .reading(lines(3000, 1))
                        .run("import", "-")
                        .err())
                .contains("Checking: ", "Importing: 1,024 keys (34%)")
                .endsWith(" \r");
        assertThat(tool().atTerminal().run("export", file).err()).contains("Exporting: ");
    }

    @Test
    void anExportThatLacksDamagedKeysFailsAndSparesTheLastGoodOne() throws IOException {
        tool().run("put", "sound", "fine");
        tool().run("put", "victim", "precious");
        tool().run("export", file);
        Tool.flipBitOf("precious", temp.resolve("data"));

        Result piped = tool().run("export");
        assertThat(piped.out()).isEqualTo("{\"key\":\"sound\",\"value\":\"fine\"}\n");
        for (Result result : List.of(piped, tool().run("export", file), tool().run("scan"))) {
            assertThat(result.status()).isEqualTo(1);
            assertThat(result.err()).contains("1 damaged");
        }
        assertThat(file).content().contains("precious");
        assertThat(temp.resolve("keys.jsonl.partial")).hasContent(piped.out());
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aPrivateExportStaysPrivateWhenItIsReplaced() throws IOException {
        Files.setPosixFilePermissions(Files.createFile(file), PosixFilePermissions.fromString("rw-------"));

        assertThat(tool().run("export", file).status()).isZero();

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void everyToolStreamsMoreThanItsHeap() throws Exception {
        tool().reading(lines(10_000, 5000)).run("import", "-");
        try (TestServer other = TestServer.start(temp.resolve("other"))) {
            Result result = Tool.shell(temp, """
                    tapekv export --url $1 | tapekv import /dev/stdin --url $2
                    tapekv backup --url $2 copy
                    tapekv repair copy repaired
                    """, Tool.urlOf(server), Tool.urlOf(other));

            assertThat(result.err()).isEmpty();
            assertThat(result.out()).contains("Imported 10,000 keys", "Backed up 10,000 keys", "Saved 10,000 keys");
        }
    }
}
