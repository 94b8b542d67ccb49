package dev.tapekv.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.remote.RespStore;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that takes a key, or a prefix of keys, of any bytes. */
abstract class KeyCommand extends ToolCommand {
    private static final char UNDECODED = '\uFFFD';

    @Option(names = "--base64", description = "Keys are given, and printed, in base64.")
    boolean base64;

    @Mixin
    ConnectOptions server;

    RespStore connect() {
        return new RespStore(server.connect());
    }

    byte[] keyOf(String argument) {
        try {
            return base64 ? Base64.getDecoder().decode(argument) : bytesOf(argument, false);
        } catch (IllegalArgumentException e) {
            throw wrongUsage("with --base64 the key must be in base64: " + e.getMessage());
        }
    }

    byte[] valueOf(String argument) {
        return bytesOf(argument, true);
    }

    int notFound(byte[] key) {
        warn("key not found: " + KeyText.quote(key));
        return Main.FAILED;
    }

    /**
     * The JVM blots out what its locale cannot decode, which without a locale is all but ASCII. A key and a value may
     * then look alike, and only their order tells them apart.
     */
    private byte[] bytesOf(String argument, boolean isLast) {
        if (argument.indexOf(UNDECODED) < 0) {
            return argument.getBytes(UTF_8);
        }
        Charset locale = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));
        List<byte[]> originals = rawArguments().stream()
                .filter(raw -> new String(raw, locale).equals(argument))
                .toList();
        if (originals.isEmpty()) {
            throw wrongUsage("an argument is not text in this locale; give a key with --base64, and a value on"
                    + " standard input");
        }
        return originals.get(isLast ? originals.size() - 1 : 0);
    }

    private static List<byte[]> rawArguments() {
        try {
            return Arrays.stream(new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), ISO_8859_1).split("\0"))
                    .map(raw -> raw.getBytes(ISO_8859_1))
                    .toList();
        } catch (IOException notLinux) {
            return List.of();
        }
    }
}
