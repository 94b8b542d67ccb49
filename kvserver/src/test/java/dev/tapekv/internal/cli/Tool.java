package dev.tapekv.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.cli.tool.Stdio;
import dev.tapekv.internal.cli.tool.ToolCommand;
import dev.tapekv.internal.testing.TestServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Runs a tool's command line. In its input and output, a character stands for a byte. */
final class Tool {
    record Result(int status, String out, String err) {
        static Result done(String out) {
            return new Result(0, out, "");
        }
    }

    private final List<String> options;
    private String input = "";
    private boolean terminal;

    Tool(String... options) {
        this.options = List.of(options);
    }

    static Tool on(TestServer server) {
        return new Tool("--url", urlOf(server));
    }

    static String urlOf(TestServer server) {
        return "tapekv://127.0.0.1:" + server.port();
    }

    Tool reading(String bytes) {
        input = bytes;
        return this;
    }

    Tool atTerminal() {
        terminal = true;
        return this;
    }

    /** In this JVM. */
    Result run(String command, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        CommandLine line = Main.commandLine().setErr(new PrintWriter(err, true, UTF_8));
        ToolCommand tool = line.getSubcommands().get(command).getCommand();
        tool.stdio = new Stdio(
                new ByteArrayInputStream(input.getBytes(ISO_8859_1)),
                out,
                new PrintStream(err, true, UTF_8),
                terminal,
                terminal);
        List<String> words = new ArrayList<>(List.of(command));
        words.addAll(options);
        Arrays.stream(arguments).map(Object::toString).forEach(words::add);
        int status = line.execute(words.toArray(String[]::new));
        return new Result(status, out.toString(ISO_8859_1), err.toString(UTF_8));
    }

    /** Runs a shell script without a locale, in which {@code tapekv} starts a JVM with a small heap. */
    static Result shell(Path folder, String script, Object... arguments) throws IOException, InterruptedException {
        String tapekv = "tapekv() { \"$JAVA\" -Xmx24m -XX:TieredStopAtLevel=1 " + Main.class.getName() + " \"$@\"; }\n";
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(
                                Stream.of("sh", "-c", tapekv + script, "sh"),
                                Arrays.stream(arguments).map(Object::toString))
                        .toList())
                .directory(folder.toFile())
                .redirectError(folder.resolve("stderr").toFile());
        builder.environment().keySet().retainAll(List.of("PATH"));
        builder.environment()
                .put(
                        "JAVA",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Process process = builder.start();
        String out = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
        return new Result(process.waitFor(), out, Files.readString(folder.resolve("stderr"), ISO_8859_1));
    }

    /** Changes the first letter of a text in the first segment, also under a running server. */
    static void flipBitOf(String text, Path store) throws IOException {
        Path segment = store.resolve("0000000000000000.tape");
        long offset = Files.readString(segment, ISO_8859_1).indexOf(text);
        try (RandomAccessFile file = new RandomAccessFile(segment.toFile(), "rw")) {
            file.seek(offset);
            file.write(text.charAt(0) ^ 1);
        }
    }
}
