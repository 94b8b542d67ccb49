package dev.tapekv.internal.server;

import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.resp.ConnectionLimits;
import dev.tapekv.internal.script.ScriptLimits;
import java.net.InetAddress;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Where and how a {@link Server} listens. By default: on loopback, on free ports, in the clear. */
public final class ServerOptions {
    /** As a port: do not listen. */
    public static final int OFF = -1;

    String bind = "127.0.0.1";
    int port;
    int httpPort;
    boolean insecure;
    String keyspaceEvents = "";
    MemoryBudget budget = MemoryBudget.ofHeap();
    ConnectionLimits limits = ConnectionLimits.DEFAULT;

    @Nullable
    Password password;

    @Nullable
    SSLContext tls;

    Procedures procedures = Procedures.NONE;

    @Nullable
    ScriptLimits scripts;

    /** Null, as at first, refuses the scripts that clients send. */
    public ServerOptions scripts(@Nullable ScriptLimits limits) {
        scripts = limits;
        return this;
    }

    /** The first value of {@code notify-keyspace-events}. */
    public ServerOptions keyspaceEvents(String letters) {
        keyspaceEvents = letters;
        return this;
    }

    public ServerOptions procedures(Procedures installed) {
        procedures = installed;
        return this;
    }

    public ServerOptions bind(String host) {
        bind = host;
        return this;
    }

    /** 0 is any free port. */
    public ServerOptions port(int number) {
        port = number;
        return this;
    }

    /** 0 is any free port, and {@link #OFF} leaves the HTTP stack unloaded. */
    public ServerOptions httpPort(int number) {
        httpPort = number;
        return this;
    }

    public ServerOptions password(@Nullable Password required) {
        password = required;
        return this;
    }

    /** Both ports then speak nothing but TLS. */
    public ServerOptions tls(@Nullable SSLContext context) {
        tls = context;
        return this;
    }

    /** Allows binding beyond loopback without a password. */
    public ServerOptions insecure(boolean allowed) {
        insecure = allowed;
        return this;
    }

    public ServerOptions budget(MemoryBudget shared) {
        budget = shared;
        return this;
    }

    public ServerOptions limits(ConnectionLimits tcpLimits) {
        limits = tcpLimits;
        return this;
    }

    void checkExposure(InetAddress address) {
        if (!address.isLoopbackAddress() && password == null && !insecure) {
            throw new StartupException("refusing to listen on " + bind + " without a password, because other machines"
                    + " could read and change the data; give --password-file, or --insecure");
        }
    }
}
