package dev.tapekv.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchMainTest {
    private final StringWriter output = new StringWriter();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            wyre                   | no benchmark named
            wire --case get-3      | --case get-3 matches none of: get-128
            wire --contender mysql | --contender mysql matches none of: TapeKV; Valkey; Redis
            wire --rounds 0        | --rounds must be a number above 0
            wire --seconds NaN     | --seconds must be a number above 0
            wire --size -1         | --size must be a number above 0
            wire --baseline none   | --baseline none is not a built checkout
            http --baseline .      | --baseline does not work with http
            """)
    void wrongUsageIsNamed(String arguments, String message) {
        assertThat(execute(arguments.split(" "))).isEqualTo(2);
        assertThat(output.toString()).contains(message);
    }

    @Test
    void aFolderThatCannotBeMadeGivesOneLine(@TempDir Path folder) throws Exception {
        Path file = Files.createFile(folder.resolve("file"));

        assertThat(execute("wire", "--out", file.toString())).isEqualTo(1);
        assertThat(output.toString())
                .startsWith("tapekv bench: cannot make the folder " + file)
                .hasLineCount(1);
    }

    @Test
    void theListHasOneNameALine() {
        assertThat(execute("--list")).isZero();
        assertThat(output.toString().lines()).contains("wire", "latency").doesNotHaveDuplicates();
    }

    private int execute(String... arguments) {
        PrintWriter writer = new PrintWriter(output, true);
        return BenchMain.commandLine().setOut(writer).setErr(writer).execute(arguments);
    }
}
