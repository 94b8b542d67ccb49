package dev.tapekv.internal.server;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;

/** Reads the files that an operator names, however an editor saved them. */
final class SmallFiles {
    private static final int MAX_BYTES = 1 << 20;

    private SmallFiles() {}

    /** The file's bytes without a byte-order mark, and in UTF-8 if the mark said UTF-16. */
    static byte[] read(Path file, String what) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw new StartupException("cannot read the " + what + " " + file + ": " + reason(e), e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new StartupException("the " + what + " " + file + " is larger than 1 MiB; is it the right file?");
        }
        String mark = HexFormat.of().formatHex(bytes, 0, Math.min(3, bytes.length));
        if (mark.startsWith("fffe") || mark.startsWith("feff")) {
            return new String(bytes, UTF_16).getBytes(UTF_8);
        }
        return mark.equals("efbbbf") ? Arrays.copyOfRange(bytes, 3, bytes.length) : bytes;
    }

    private static String reason(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file";
        }
        return e instanceof AccessDeniedException ? "permission denied" : String.valueOf(e.getMessage());
    }
}
