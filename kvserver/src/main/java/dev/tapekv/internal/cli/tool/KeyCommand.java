package dev.tapekv.internal.cli.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.remote.RespStore;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** A command that takes a key, or a prefix of keys, of any bytes. */
public abstract class KeyCommand extends RemoteCommand {
    private static final char UNDECODED = '\uFFFD';
    private static final String POSITIONAL = "";

    @Option(names = "--base64", description = "Keys are given, and listed, in base64.")
    protected boolean base64;

    protected RespStore connect() {
        return new RespStore(server.connect());
    }

    protected byte[] keyOf(String argument) {
        return keyOf(POSITIONAL, argument);
    }

    protected byte[] keyOf(String option, String argument) {
        try {
            return base64 ? Base64.getDecoder().decode(argument) : bytesOf(option, argument, false);
        } catch (IllegalArgumentException e) {
            throw wrongUsage("with --base64 the key must be in base64: " + e.getMessage());
        }
    }

    protected byte[] valueOf(String argument) {
        return bytesOf(POSITIONAL, argument, true);
    }

    protected int notFound(byte[] key) {
        warn("key not found: " + KeyText.quote(key));
        return FAILED;
    }

    /**
     * The JVM blots out what its locale cannot decode, which without a locale is all but ASCII. A key and a value may
     * then look alike, and only their place tells them apart.
     */
    private byte[] bytesOf(String option, String argument, boolean isLast) {
        if (argument.indexOf(UNDECODED) < 0) {
            return argument.getBytes(UTF_8);
        }
        Charset locale = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));
        List<byte[]> originals = rawArguments(option).stream()
                .map(raw -> raw.getBytes(ISO_8859_1))
                .filter(raw -> new String(raw, locale).equals(argument))
                .toList();
        if (originals.isEmpty()) {
            throw wrongUsage("an argument is not text in this locale; give a key with --base64, and a value on"
                    + " standard input");
        }
        return originals.get(isLast ? originals.size() - 1 : 0);
    }

    /** What was given for an option, or for none, with a character for each byte. */
    private List<String> rawArguments(String option) {
        List<String> found = new ArrayList<>();
        String pending = POSITIONAL;
        boolean optionsEnded = false;
        for (String word : rawCommandLine()) {
            optionsEnded |= word.equals("--");
            if (pending.equals(option)) {
                found.add(word);
            } else if (!option.equals(POSITIONAL) && word.startsWith(option + "=")) {
                found.add(word.substring(option.length() + 1));
            }
            OptionSpec named = optionsEnded ? null : spec.optionsMap().get(word);
            pending = named != null && named.arity().min() > 0 ? word : POSITIONAL;
        }
        return found;
    }

    private static List<String> rawCommandLine() {
        try {
            return List.of(
                    Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1).split("\0"));
        } catch (IOException notLinux) {
            return List.of();
        }
    }
}
