package dev.tapekv.internal.remote;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.TapeKvException;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Opens sockets that are ready for commands: connected, encrypted and authenticated. */
final class Dialer {
    /** One silent member must not use up the time in which another could answer. */
    private static final Duration MAX_WAIT_AMONG_SEVERAL = Duration.ofSeconds(2);

    private final List<Address> addresses;
    private final byte @Nullable [] password;
    private final @Nullable SSLSocketFactory tls;
    private final int timeoutMillis;
    private String user = "default";
    private int nextIndex;

    Dialer(List<Address> addresses, byte @Nullable [] password, @Nullable Path tlsCa, Duration timeout) {
        boolean secure = addresses.get(0).tls();
        if (tlsCa != null && !secure) {
            throw new IllegalArgumentException("a CA was given, but the URL asks for no TLS; use tapekvs://");
        }
        this.addresses = addresses;
        this.password = password;
        tls = !secure ? null : tlsCa == null ? (SSLSocketFactory) SSLSocketFactory.getDefault() : trusting(tlsCa);
        long limit = addresses.size() > 1 ? MAX_WAIT_AMONG_SEVERAL.toMillis() : Integer.MAX_VALUE;
        timeoutMillis = (int) Math.max(1, Math.min(timeout.toMillis(), limit));
    }

    /** A dialer with the same settings, and a turn of its own. */
    Dialer(Dialer other) {
        addresses = other.addresses;
        password = other.password;
        tls = other.tls;
        timeoutMillis = other.timeoutMillis;
    }

    /** For a server that has users. */
    Dialer as(String name) {
        user = name;
        return this;
    }

    int addressCount() {
        return addresses.size();
    }

    /**
     * Tries the next address in turn.
     *
     * @throws IOException if it cannot be reached just now
     * @throws TapeKvException if the password or the certificate is wrong, which trying again will not change
     */
    Wire dialNext() throws IOException {
        Address address = addresses.get(nextIndex);
        nextIndex = (nextIndex + 1) % addresses.size();
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            socket.setSoTimeout(timeoutMillis);
            socket.connect(new InetSocketAddress(address.host(), address.port()), timeoutMillis);
            Wire wire = new Wire(address, socket, tls == null ? socket : encrypt(tls, socket, address));
            greet(wire);
            socket.setSoTimeout(0);
            return wire;
        } catch (IOException e) {
            socket.close();
            if (e instanceof SSLHandshakeException && e.getCause() instanceof CertificateException) {
                throw new TapeKvException("the certificate of " + address + " is not trusted: " + e.getMessage(), e);
            }
            throw new IOException("cannot connect to " + address + ": " + explain(e), e);
        } catch (RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    private static Socket encrypt(SSLSocketFactory factory, Socket plain, Address address) throws IOException {
        SSLSocket socket = (SSLSocket) factory.createSocket(plain, address.host(), address.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS"); // Without it any trusted certificate would do.
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    private void greet(Wire wire) throws IOException {
        wire.out.write(
                password == null
                        ? new byte[][] {ascii("PING")}
                        : new byte[][] {ascii("AUTH"), user.getBytes(UTF_8), password});
        wire.out.flush();
        if (wire.in.read() instanceof ErrorReply error) {
            if (error.is("NOAUTH") || error.is("WRONGPASS")) {
                throw new TapeKvException(
                        wire.address + (password == null ? " needs a password" : " refused the password"));
            }
            throw new IOException(error.line());
        }
    }

    private static String explain(IOException e) {
        if (e instanceof UnknownHostException) {
            return "no such host";
        }
        boolean otherProtocol = e instanceof ProtocolException || e instanceof EOFException;
        return e.getMessage() + (otherProtocol ? "; is that the HTTP port, or does it need tapekvs://?" : "");
    }

    private static SSLSocketFactory trusting(Path pem) {
        try {
            List<Pem> blocks = Pem.blocks(new String(Files.readAllBytes(pem), US_ASCII), "CERTIFICATE");
            if (blocks.isEmpty()) {
                throw new TapeKvException("the CA file " + pem + " holds no PEM certificate");
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, Pem.trusting(Pem.certificates(blocks)), null);
            return context.getSocketFactory();
        } catch (IOException | GeneralSecurityException e) {
            String why = e instanceof NoSuchFileException ? "no such file" : e.toString();
            throw new TapeKvException("cannot read the CA file " + pem + ": " + why, e);
        }
    }

    private static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }
}
