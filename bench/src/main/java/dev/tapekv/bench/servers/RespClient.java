package dev.tapekv.bench.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.StringJoiner;

/** A plain blocking client for loading and checking a server, and for timing single calls. Strings stand for bytes. */
public final class RespClient implements AutoCloseable {
    /** The reply to a GET of a key that is not there. */
    public static final String NIL = "(nil)";

    private final String server;
    private final Socket socket;
    private final InputStream in;
    private final OutputStream out;

    public RespClient(String server, int port) throws IOException {
        this.server = server;
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(120_000);
        in = new BufferedInputStream(socket.getInputStream(), 1 << 16);
        out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
    }

    public String call(String... command) throws IOException {
        send(command);
        return reply();
    }

    /** Queues a command; the next {@link #reply} sends it. */
    public void send(String... command) throws IOException {
        StringBuilder frame = new StringBuilder("*").append(command.length).append("\r\n");
        for (String argument : command) {
            frame.append('$')
                    .append(argument.length())
                    .append("\r\n")
                    .append(argument)
                    .append("\r\n");
        }
        out.write(frame.toString().getBytes(ISO_8859_1));
    }

    public void flush() throws IOException {
        out.flush();
    }

    /** The next status, number or string, or those of an array with blanks between. An error reply throws. */
    public String reply() throws IOException {
        out.flush();
        String line = readLine();
        if (line.startsWith("+") || line.startsWith(":")) {
            return line.substring(1);
        }
        if (line.startsWith("*")) {
            StringJoiner elements = new StringJoiner(" ");
            for (int left = Integer.parseInt(line.substring(1)); left > 0; left--) {
                elements.add(reply());
            }
            return elements.toString();
        }
        if (!line.startsWith("$")) {
            throw new IOException(server + " answered " + line);
        }
        int length = Integer.parseInt(line.substring(1));
        if (length < 0) {
            return NIL;
        }
        String value = new String(in.readNBytes(length), ISO_8859_1);
        if (!readLine().isEmpty()) {
            throw new IOException(server + " sent more than the " + length + " bytes that it announced");
        }
        return value;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException(server + " closed the connection");
            }
            if (next != '\r') {
                line.append((char) next);
            }
        }
        return line.toString();
    }
}
