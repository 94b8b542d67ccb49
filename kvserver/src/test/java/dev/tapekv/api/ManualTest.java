package dev.tapekv.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the snippets of the Java pages in order, in a JVM with the flags that the page gives. A snippet that opens no store
 * finds one in {@code store}, which is also what the page's server address is made to lead to.
 */
@Timeout(120)
class ManualTest {
    /** A type that starts a line and ends on it, or at the next brace that starts one. */
    private static final Pattern TYPE =
            Pattern.compile("^(?:record|class) (?:[^\\n]*\\}$|.*?^\\}$)", Pattern.MULTILINE | Pattern.DOTALL);

    private static final String PROGRAM = """
            import static java.nio.charset.StandardCharsets.UTF_8;
            import com.fasterxml.jackson.core.type.*;
            import com.fasterxml.jackson.databind.*;
            import com.fasterxml.jackson.databind.json.*;
            import dev.tapekv.*;
            import dev.tapekv.client.*;
            import dev.tapekv.embedded.*;
            import java.io.*;
            import java.nio.file.*;
            import java.time.*;
            import java.util.*;
            import java.util.concurrent.*;
            import java.util.stream.*;
            public class Manual {
                static EmbeddedStore store = EmbeddedStore.open(Path.of("shared"));
                static int port = store.publish(0, EmbeddedStore.NO_HTTP).port();
                public static void main(String[] args) throws Exception {
                    %s
                }
            }
            %s
            """;

    @Test
    void theSnippetsRun(@TempDir Path folder) throws IOException, InterruptedException {
        String page = "";
        for (String name : List.of("java.md", "codecs.md", "ordered-keys.md")) {
            page += Files.readString(Path.of("..", "docs", name));
        }
        StringBuilder statements = new StringBuilder();
        Set<String> types = new LinkedHashSet<>();
        for (String snippet : blocks(page, "java")) {
            TYPE.matcher(snippet).results().forEach(type -> types.add(type.group()));
            statements
                    .append("{\n")
                    .append(TYPE.matcher(snippet).replaceAll(""))
                    .append("}\n");
        }
        String onFreePorts =
                statements.toString().replace(":7777\"", ":\" + port").replace("(7777, 8088)", "(0, 0)");
        assertThat(onFreePorts).contains("assert ").doesNotContain("7777");
        Files.writeString(folder.resolve("Manual.java"), PROGRAM.formatted(onFreePorts, String.join("\n", types)));

        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(blocks(page, "text").get(0).strip().split("\\s+", -1)));
        command.addAll(List.of("-ea", "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
        command.add("Manual.java");
        Process java = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        try {
            String said = new String(java.getInputStream().readAllBytes(), UTF_8);
            assertThat(java.waitFor()).as(said).isZero();
        } finally {
            java.destroyForcibly();
        }
    }

    private static List<String> blocks(String page, String language) {
        return Pattern.compile("^```" + language + "\\n(.*?)^```", Pattern.MULTILINE | Pattern.DOTALL)
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
