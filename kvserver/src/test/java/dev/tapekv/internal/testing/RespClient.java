package dev.tapekv.internal.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A blocking RESP client that hides nothing. Strings stand for bytes, one a character.
 *
 * <p>A reply is a String (a simple one keeps its {@code +}, and an error its {@code -}), a Long, null, a List or a Map.
 */
public final class RespClient implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 60_000;

    private final Socket socket;
    private final InputStream in;

    public RespClient(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream(), 1 << 16);
    }

    public static RespClient connect(int port) {
        try {
            return new RespClient(new Socket(InetAddress.getLoopbackAddress(), port));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each argument is a byte array, or is sent as its text. */
    public static byte[] encode(Object... arguments) {
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        request.writeBytes(bytes("*" + arguments.length + "\r\n"));
        for (Object argument : arguments) {
            byte[] data = argument instanceof byte[] given ? given : bytes(argument.toString());
            request.writeBytes(bytes("$" + data.length + "\r\n"));
            request.writeBytes(data);
            request.writeBytes(bytes("\r\n"));
        }
        return request.toByteArray();
    }

    public static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    public Socket socket() {
        return socket;
    }

    public boolean hasUnreadReply() throws IOException {
        return in.available() > 0;
    }

    public Object call(Object... arguments) {
        return send(arguments).read();
    }

    /** Calls a command whose reply is a string, an error or null. */
    public String text(Object... arguments) {
        return (String) call(arguments);
    }

    /** Calls a command whose reply is a bulk string. */
    public byte[] bulk(Object... arguments) {
        return bytes(text(arguments));
    }

    public RespClient send(Object... arguments) {
        return sendRaw(encode(arguments));
    }

    public RespClient sendRaw(String text) {
        return sendRaw(bytes(text));
    }

    public RespClient sendRaw(byte[] data) {
        try {
            socket.getOutputStream().write(data);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Object read() {
        try {
            return readValue();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Exactly this many bytes, as they came. */
    public String readRaw(int count) {
        try {
            return readExactly(count);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** All that arrives until the server closes or resets the connection. */
    public String readToEnd() {
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        try {
            in.transferTo(rest);
        } catch (SocketException reset) {
            // It has ended all the same.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rest.toString(ISO_8859_1);
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Object readValue() throws IOException {
        String line = readLine();
        String rest = line.substring(1);
        return switch (line.charAt(0)) {
            case '+', '-' -> line;
            case ':' -> Long.valueOf(rest);
            case '_' -> null;
            case '$', '=' -> rest.equals("-1") ? null : readBulk(Integer.parseInt(rest));
            case '*', '~', '>' -> rest.equals("-1") ? null : readList(Integer.parseInt(rest));
            case '%' -> readMap(Integer.parseInt(rest));
            default -> throw new AssertionError("not a reply: " + line);
        };
    }

    private String readBulk(int length) throws IOException {
        String data = readExactly(length);
        if (!readLine().isEmpty()) {
            throw new AssertionError("a bulk string is longer than " + length + " bytes");
        }
        return data;
    }

    private List<Object> readList(int count) throws IOException {
        List<Object> list = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            list.add(readValue());
        }
        return list;
    }

    private Map<Object, Object> readMap(int count) throws IOException {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            map.put(readValue(), readValue());
        }
        return map;
    }

    private String readExactly(int count) throws IOException {
        byte[] data = in.readNBytes(count);
        if (data.length < count) {
            throw new EOFException("the server closed the connection");
        }
        return new String(data, ISO_8859_1);
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\r'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the server closed the connection");
            }
            line.append((char) next);
        }
        if (!readExactly(1).equals("\n")) {
            throw new AssertionError("a carriage return inside a line: " + line);
        }
        return line.toString();
    }
}
