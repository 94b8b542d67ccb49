package dev.tapekv.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Path;

/** A file of one line, which is a password. No error ever quotes it. */
public final class PasswordFile {
    private static final int MAX_PASSWORD_BYTES = 1024;

    private PasswordFile() {}

    /** The password without its line break, or a {@link StartupException} if the file holds no usable one. */
    public static byte[] read(Path file) {
        // ISO 8859-1 keeps every byte as it is.
        String[] lines = new String(SmallFiles.read(file, "password file"), ISO_8859_1).split("[\r\n]", 0);
        if (lines.length > 1) {
            throw new StartupException("the password file " + file + " has more than one line");
        }
        if (lines.length == 0 || lines[0].isEmpty()) {
            throw new StartupException("the password file " + file + " is empty");
        }
        if (lines[0].length() > MAX_PASSWORD_BYTES) {
            throw new StartupException("the password in " + file + " is past the limit of 1024 bytes");
        }
        return lines[0].getBytes(ISO_8859_1);
    }
}
