package dev.tapekv.internal.testing;

import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.server.Server;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.support.StoreOptions;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A store, its actor and its server in the test's own JVM, on free ports. */
public record TestServer(Store store, StoreActor actor, Server server) implements AutoCloseable {
    /** TCP only. */
    public static TestServer start(Path data) {
        return start(data, new StoreOptions(), tcpOnly());
    }

    public static TestServer start(Path data, StoreOptions storeOptions, ServerOptions serverOptions) {
        return start(data, storeOptions, serverOptions, commands -> {});
    }

    public static TestServer start(
            Path data, StoreOptions storeOptions, ServerOptions serverOptions, Consumer<CommandTable> moreCommands) {
        Server server = Server.bind(serverOptions);
        moreCommands.accept(server.commands());
        Store store = Store.open(data, storeOptions);
        StoreActor actor = StoreActor.start(store);
        server.serve(actor);
        return new TestServer(store, actor, server);
    }

    public static ServerOptions tcpOnly() {
        return new ServerOptions().httpPort(ServerOptions.OFF);
    }

    public int port() {
        return server.port();
    }

    public RespClient connect() {
        return RespClient.connect(port());
    }

    @Override
    public void close() {
        try (store;
                actor) {
            server.close();
        }
    }
}
