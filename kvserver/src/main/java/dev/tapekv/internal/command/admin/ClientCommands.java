package dev.tapekv.internal.command.admin;

import static dev.tapekv.internal.command.Command.Access.NONE;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.pubsub.TopicKind;
import dev.tapekv.internal.store.format.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code CLIENT}: naming, listing and closing connections. */
public final class ClientCommands {
    private static final int MAX_LABEL_BYTES = 1024;

    private ClientCommands() {}

    public static void addTo(CommandTable table) {
        Subcommands client = new Subcommands()
                .add("ID", 2, call -> call.reply().integer(call.session().id()))
                .add("GETNAME", 2, ClientCommands::getName)
                .add("SETNAME name", 3, ClientCommands::setName)
                .add("SETINFO LIB-NAME|LIB-VER text", 4, ClientCommands::setInfo)
                .add("INFO", 2, call -> call.reply().verbatim(describe(call, call.session())))
                .add("LIST [TYPE type | ID id...]", -2, ClientCommands::list)
                .add(
                        "KILL host:port | [ID id] [ADDR host:port] [LADDR host:port] [TYPE type] [SKIPME yes|no]",
                        -3,
                        ClientCommands::kill)
                .add("UNBLOCK id [TIMEOUT|ERROR]", -3, ClientCommands::unblock)
                .add("NO-EVICT ON|OFF", 3, ClientCommands::acceptSwitch)
                .add("NO-TOUCH ON|OFF", 3, ClientCommands::acceptSwitch);
        table.add("client", -2, NONE, Keys.NONE, client);
    }

    static String parseName(Slice name) {
        return parseLabel("Client names", name);
    }

    /** Labels are shown in lines of fields that blanks separate. */
    private static String parseLabel(String subject, Slice label) {
        if (label.length() > MAX_LABEL_BYTES) {
            throw new CommandException("ERR " + subject + " cannot be longer than " + MAX_LABEL_BYTES + " bytes.");
        }
        for (int i = 0; i < label.length(); i++) {
            if (label.byteAt(i) < '!' || label.byteAt(i) > '~') {
                throw new CommandException(
                        "ERR " + subject + " cannot contain spaces, newlines or special characters.");
            }
        }
        return label.toString();
    }

    private static void getName(CommandContext call) {
        if (call.session().name().isEmpty()) {
            call.reply().nil();
        } else {
            call.reply().bulk(call.session().name());
        }
    }

    private static void setName(CommandContext call) {
        call.session().setName(parseName(call.arg(2)));
        call.reply().ok();
    }

    private static void setInfo(CommandContext call) {
        String attribute = call.request().excerpt(2);
        if (call.request().is(2, "lib-name")) {
            call.session().setLibraryName(parseLabel(attribute, call.arg(3)));
        } else if (call.request().is(2, "lib-ver")) {
            call.session().setLibraryVersion(parseLabel(attribute, call.arg(3)));
        } else {
            throw new CommandException("ERR Unrecognized option '" + attribute + "'");
        }
        call.reply().ok();
    }

    /** Both switches concern eviction of what a cache holds, so there is nothing to remember. */
    private static void acceptSwitch(CommandContext call) {
        parseChoice(call.request(), 2, "on", "off");
        call.reply().ok();
    }

    private static void list(CommandContext call) {
        Request request = call.request();
        Predicate<Session> chosen = session -> true;
        if (request.count() == 4 && request.is(2, "type")) {
            chosen = ofType(request, 3);
        } else if (request.count() > 3 && request.is(2, "id")) {
            Set<Long> ids = IntStream.range(3, request.count())
                    .mapToObj(request::integer)
                    .collect(Collectors.toSet());
            chosen = session -> ids.contains(session.id());
        } else if (request.count() > 2) {
            throw CommandException.syntax();
        }
        call.reply()
                .verbatim(call.server().sessions().stream()
                        .filter(chosen)
                        .map(session -> describe(call, session))
                        .collect(Collectors.joining()));
    }

    private static void kill(CommandContext call) {
        if (call.count() > 3) {
            call.reply().integer(close(call, parseFilters(call)));
            return;
        }
        String address = call.request().excerpt(2);
        if (close(call, session -> session.channel().remoteAddress().equals(address)) == 0) {
            throw new CommandException("ERR No such client");
        }
        call.reply().ok();
    }

    private static void unblock(CommandContext call) {
        Request request = call.request();
        if (request.count() > 4) {
            throw new CommandException("ERR unknown subcommand or wrong number of arguments for '" + request.excerpt(1)
                    + "'. Try CLIENT HELP.");
        }
        boolean fails = request.count() == 4 && request.is(3, "error");
        if (request.count() == 4 && !fails && !request.is(3, "timeout")) {
            throw new CommandException("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
        }
        long id = request.integer(2);
        Consumer<Reply> ending =
                fails ? reply -> reply.error("UNBLOCKED client unblocked via CLIENT UNBLOCK") : Reply::nilArray;
        Optional<Session> chosen = call.server().sessions().stream()
                .filter(session -> session.id() == id)
                .findAny();
        call.reply().flag(chosen.isPresent() && chosen.get().unblock(ending));
    }

    private static Predicate<Session> parseFilters(CommandContext call) {
        Request request = call.request();
        if (request.count() % 2 != 0) {
            throw CommandException.syntax();
        }
        Map<String, Predicate<Session>> filters = new LinkedHashMap<>();
        long ownId = call.session().id();
        filters.put("skipme", session -> session.id() != ownId);
        for (int i = 2; i < request.count(); i += 2) {
            String filter = request.excerpt(i).toLowerCase(Locale.ROOT);
            filters.put(filter, parseFilter(filter, request, i + 1, ownId));
        }
        return session -> filters.values().stream().allMatch(filter -> filter.test(session));
    }

    private static Predicate<Session> parseFilter(String filter, Request request, int index, long ownId) {
        String text = request.excerpt(index);
        return switch (filter) {
            case "id" -> {
                long id = request.integer(index);
                yield session -> session.id() == id;
            }
            case "addr" -> session -> session.channel().remoteAddress().equals(text);
            case "laddr" -> session -> session.channel().localAddress().equals(text);
            case "type" -> ofType(request, index);
            case "skipme" -> {
                boolean skipsOwn = parseChoice(request, index, "yes", "no");
                yield session -> !skipsOwn || session.id() != ownId;
            }
            default -> throw CommandException.syntax();
        };
    }

    private static Predicate<Session> ofType(Request request, int index) {
        if (Stream.of("normal", "master", "primary", "replica", "slave", "pubsub")
                .noneMatch(type -> request.is(index, type))) {
            throw new CommandException("ERR Unknown client type '" + request.excerpt(index) + "'");
        }
        boolean normal = request.is(index, "normal");
        boolean pubsub = request.is(index, "pubsub");
        return session -> session.isSubscribed() ? pubsub : normal;
    }

    private static boolean parseChoice(Request request, int index, String yes, String no) {
        if (!request.is(index, yes) && !request.is(index, no)) {
            throw CommandException.syntax();
        }
        return request.is(index, yes);
    }

    private static int close(CommandContext call, Predicate<Session> chosen) {
        List<Session> sessions = call.server().sessions().stream()
                .filter(session -> !session.isEnding())
                .filter(chosen)
                .toList();
        for (Session session : sessions) {
            session.close();
            session.channel().resumeWith(() -> {}); // An idle connection needs a turn to hang up in.
        }
        return sessions.size();
    }

    private static String describe(CommandContext call, Session session) {
        String plainFlag = call.server().activity().monitors().contains(session) ? "O" : "N";
        Command latest =
                session.commandSlot() < 0 ? null : call.server().commands().at(session.commandSlot());
        return "id=" + session.id()
                + " addr=" + session.channel().remoteAddress()
                + " laddr=" + session.channel().localAddress()
                + " name=" + session.name()
                + " age=" + session.ageSeconds()
                + " idle=" + session.idleSeconds()
                + " flags="
                + (session.isBlocked() ? "b" : session.isQueuing() ? "x" : session.isSubscribed() ? "P" : plainFlag)
                + " db=" + session.database() + " sub=" + session.subscriptionCount(TopicKind.CHANNEL) + " psub="
                + session.subscriptionCount(TopicKind.PATTERN) + " ssub="
                + session.subscriptionCount(TopicKind.SHARD_CHANNEL)
                + " multi=" + (session.isQueuing() ? session.draft().queuedCount() : -1)
                + " cmd=" + (latest == null ? "NULL" : latest.name())
                + " user=default"
                + " resp=" + (session.reply().isResp3() ? 3 : 2)
                + " lib-name=" + session.libraryName()
                + " lib-ver=" + session.libraryVersion()
                + "\n";
    }
}
