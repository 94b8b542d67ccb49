package dev.tapekv.internal.cli.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The standard streams. Unlike {@code System.out}, {@code out} takes exact bytes and tells when a write fails. */
public record Stdio(InputStream in, OutputStream out, PrintStream err, boolean outIsTerminal, boolean errIsTerminal) {
    /** Whatever was reading standard output has closed its end. */
    public static final class ReaderGone extends IOException {
        private static final long serialVersionUID = 1;
    }

    static Stdio ofProcess() {
        return new Stdio(
                System.in,
                new BufferedOutputStream(new StandardOutput(), 64 << 10),
                System.err,
                isTerminal(1),
                isTerminal(2));
    }

    public void println(String line) throws IOException {
        out.write((line + "\n").getBytes(UTF_8));
    }

    /** Java asks only about input and output together. Linux can tell each stream apart. */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty") || device.equals("/dev/console");
        } catch (IOException notLinux) {
            // Java 22 to 24 have a console even without a terminal.
            int version = Runtime.version().feature();
            return (version < 22 || version > 24) && System.console() != null;
        }
    }

    private static final class StandardOutput extends OutputStream {
        private final OutputStream descriptor = new FileOutputStream(FileDescriptor.out);
        private boolean readerGone;

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int count) throws IOException {
            try {
                if (!readerGone) { // Told once: a last flush must not tell it again.
                    descriptor.write(bytes, offset, count);
                }
            } catch (IOException e) {
                if (String.valueOf(e.getMessage()).contains("pipe")) {
                    readerGone = true;
                    throw new ReaderGone();
                }
                throw new IOException("cannot write to standard output: " + e.getMessage(), e);
            }
        }
    }
}
