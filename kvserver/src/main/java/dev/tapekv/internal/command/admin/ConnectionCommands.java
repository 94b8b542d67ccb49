package dev.tapekv.internal.command.admin;

import static dev.tapekv.internal.command.Command.Access.NONE;
import static dev.tapekv.internal.command.Command.Access.OPEN;
import static dev.tapekv.internal.command.Command.Trait.IMMEDIATE;
import static dev.tapekv.internal.command.Command.Trait.QUEUEABLE;
import static dev.tapekv.internal.command.Command.Trait.WHILE_SUBSCRIBED;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.keys.KeyCommands;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.config.Version;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;

/** The handshake, and the other commands that concern only the connection. */
public final class ConnectionCommands {
    private static final Slice DEFAULT_USER = Slice.of("default");
    private static final byte[] PONG = Slice.of("PONG").array();

    private ConnectionCommands() {}

    public static void addTo(CommandTable table) {
        table.add("auth", -2, OPEN, Keys.NONE, ConnectionCommands::auth);
        table.add("hello", -1, OPEN, Keys.NONE, ConnectionCommands::hello);
        table.add("quit", -1, OPEN, Keys.NONE, ConnectionCommands::quit, IMMEDIATE, WHILE_SUBSCRIBED);
        table.add("reset", 1, OPEN, Keys.NONE, ConnectionCommands::reset, IMMEDIATE, WHILE_SUBSCRIBED);
        table.add("ping", -1, NONE, Keys.NONE, ConnectionCommands::ping, QUEUEABLE, WHILE_SUBSCRIBED);
        table.add("echo", 2, NONE, Keys.NONE, call -> call.reply().bulk(call.arg(1)), QUEUEABLE);
        table.add("select", 2, NONE, Keys.NONE, ConnectionCommands::select, QUEUEABLE);
    }

    private static void auth(CommandContext call) {
        if (call.count() > 3) {
            throw CommandException.syntax();
        }
        if (call.count() == 2 && call.server().password() == null) {
            throw new CommandException("ERR AUTH <password> called without any password configured for the default"
                    + " user. Are you sure your configuration is correct?");
        }
        authenticate(call, call.count() == 3 ? call.arg(1) : DEFAULT_USER, call.arg(call.count() - 1));
        call.reply().ok();
    }

    private static void authenticate(CommandContext call, Slice user, Slice secret) {
        Password password = call.server().password();
        boolean secretMatches = password == null || password.matches(secret.toBytes());
        if (!secretMatches || !user.sameBytes(DEFAULT_USER)) {
            throw new CommandException("WRONGPASS invalid username-password pair or user is disabled.");
        }
        call.session().setAuthenticated(true);
    }

    private static void hello(CommandContext call) {
        Request request = call.request();
        boolean resp3 =
                request.count() > 1 ? asksForResp3(request) : call.reply().isResp3();
        int userIndex = 0;
        String name = call.session().name();
        int index = 2;
        while (index < request.count()) {
            if (request.is(index, "auth") && index + 2 < request.count()) {
                userIndex = index + 1;
                index += 3;
            } else if (request.is(index, "setname") && index + 1 < request.count()) {
                name = ClientCommands.parseName(request.arg(index + 1));
                index += 2;
            } else {
                throw new CommandException("ERR Syntax error in HELLO option '" + request.excerpt(index) + "'");
            }
        }
        if (userIndex > 0) {
            authenticate(call, request.arg(userIndex), request.arg(userIndex + 1));
        }
        if (!call.session().isAuthenticated()) {
            throw new CommandException("NOAUTH HELLO must be called with the client already authenticated, otherwise"
                    + " the HELLO <proto> AUTH <user> <pass> option can be used");
        }
        call.session().setName(name);
        call.session().reply().useResp3(resp3);
        describeServer(call.reply(), call.session());
    }

    private static boolean asksForResp3(Request request) {
        long protocol;
        try {
            protocol = request.integer(1);
        } catch (CommandException e) {
            throw new CommandException("ERR Protocol version is not an integer or out of range");
        }
        if (protocol != 2 && protocol != 3) {
            throw new CommandException("NOPROTO unsupported protocol version");
        }
        return protocol == 3;
    }

    private static void describeServer(Reply reply, Session session) {
        reply.map(7);
        reply.bulk("server");
        reply.bulk("tapekv");
        reply.bulk("version");
        reply.bulk(Version.REDIS);
        reply.bulk("proto");
        reply.integer(reply.isResp3() ? 3 : 2);
        reply.bulk("id");
        reply.integer(session.id());
        reply.bulk("mode");
        reply.bulk("standalone");
        reply.bulk("role");
        reply.bulk("master");
        reply.bulk("modules");
        reply.array(0);
    }

    private static void reset(CommandContext call) {
        Session session = call.session();
        session.dropDraft();
        session.dropSubscriptions();
        call.server().activity().monitors().remove(session);
        session.setName("");
        session.setDatabase(0);
        session.setAuthenticated(call.server().password() == null);
        call.session().reply().useResp3(false);
        call.reply().simple("RESET");
    }

    private static void quit(CommandContext call) {
        call.reply().ok();
        call.session().end();
    }

    private static void ping(CommandContext call) {
        Reply reply = call.reply();
        if (call.count() > 2) {
            throw CommandException.wrongArity("ping");
        } else if (call.session().isSubscribed() && !reply.isResp3()) {
            reply.array(2);
            reply.bulk("pong");
            reply.bulk(call.count() == 2 ? call.arg(1) : Slice.of(""));
        } else if (call.count() == 2) {
            reply.bulk(call.arg(1));
        } else {
            reply.simple(PONG);
        }
    }

    private static void select(CommandContext call) {
        call.session().setDatabase(KeyCommands.database(call, 1));
        call.reply().ok();
    }
}
