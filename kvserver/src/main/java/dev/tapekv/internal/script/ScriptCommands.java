package dev.tapekv.internal.script;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;
import static dev.tapekv.internal.compat.FeatureLevel.EFFECTS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * {@code EVAL} and its relatives. In a cluster those that may write run on the leader, which tells every member of a script
 * that is new to it, so that {@code EVALSHA} still works after an election.
 */
public final class ScriptCommands implements AutoCloseable {
    static final int FIRST_KEY = 3;

    private static final int SHA_CHARS = 40;

    // The first byte of what is broadcast to the members.
    private static final byte LOADED = 'l';
    private static final byte EVALUATED = 'e';
    private static final byte FLUSHED = 'f';

    private final ScriptCache cache = new ScriptCache();
    private final CommandForwarder cluster;
    private final @Nullable ScriptRunner runner;
    private boolean hasLoggedRefusal;

    /** The handler of a command that is refused while scripts are off. */
    private interface ScriptHandler {
        void run(CommandContext call, ScriptRunner runner);
    }

    private ScriptCommands(CommandForwarder cluster, @Nullable ScriptRunner runner) {
        this.cluster = cluster;
        this.runner = runner;
    }

    /**
     * Adds the commands. Without limits scripts are off, and Lua is not loaded.
     *
     * @throws LinkageError if Lua's jars are missing, or its native code does not run here
     */
    public static ScriptCommands addTo(ServerContext server, @Nullable ScriptLimits limits) {
        ScriptRunner runner = limits == null ? null : new ScriptRunner(limits, server.budget());
        ScriptCommands commands = new ScriptCommands(CommandForwarder.of(server), runner);
        commands.register(server);
        return commands;
    }

    /** Frees the interpreter. Only the actor may call. */
    @Override
    public void close() {
        if (runner != null) {
            runner.discardInterpreter();
        }
    }

    private void register(ServerContext server) {
        Keys keys = Keys.foundBy(ScriptCommands::keysOf);
        server.commands().add(EFFECTS, "eval", -3, WRITE, keys, ifEnabled(this::eval));
        server.commands().add(EFFECTS, "eval_ro", -3, READ, keys, ifEnabled(this::eval));
        server.commands().add(EFFECTS, "evalsha", -3, WRITE, keys, ifEnabled(this::evalSha));
        server.commands().add(EFFECTS, "evalsha_ro", -3, READ, keys, ifEnabled(this::evalSha));
        Subcommands script = new Subcommands()
                .add("LOAD script", 3, ifEnabled(this::load))
                .add("EXISTS sha...", -3, this::exists)
                .add("SHOW sha", 3, call -> call.reply().bulk(named(call.arg(2)).source()))
                .add("FLUSH [SYNC | ASYNC]", -2, this::flush)
                .add("KILL", 2, call -> call.reply().error("NOTBUSY No scripts in execution right now."));
        server.commands().add(EFFECTS, "script", -2, WRITE, Keys.NONE, ifEnabled((call, unused) -> script.run(call)));
        if (runner != null) {
            cluster.onBroadcast(this::onBroadcast);
        }
    }

    private Handler ifEnabled(ScriptHandler handler) {
        return call -> {
            if (runner == null) {
                throw refusal(call);
            }
            handler.run(call, runner);
        };
    }

    /** It is logged too, since some clients retry for ever and never show the error. */
    private CommandException refusal(CommandContext call) {
        String reason = "Lua scripts are switched off; start the server with --scripts to allow them";
        if (!hasLoggedRefusal) {
            hasLoggedRefusal = true;
            System.getLogger(ScriptCommands.class.getName())
                    .log(Level.WARNING, "A client sent " + call.command().upperCaseName() + ", but " + reason);
        }
        return new CommandException("ERR " + reason);
    }

    private void eval(CommandContext call, ScriptRunner enabled) {
        int keyCount = keyCount(call.request());
        Script script = cache.find(Script.sha1(call.arg(1)));
        if (script == null) {
            script = Script.parse(call.arg(1));
            enabled.compile(script);
            cache.addEvaluated(script);
            if (call.command().access() == WRITE) {
                broadcast(EVALUATED, script.source());
            }
        }
        enabled.run(script, keyCount, call);
    }

    private void evalSha(CommandContext call, ScriptRunner enabled) {
        int keyCount = keyCount(call.request());
        enabled.run(named(call.arg(1)), keyCount, call);
    }

    private void load(CommandContext call, ScriptRunner enabled) {
        Script script = Script.parse(call.arg(2));
        enabled.compile(script);
        cache.addLoaded(script);
        broadcast(LOADED, script.source());
        call.reply().bulk(script.sha());
    }

    private void exists(CommandContext call) {
        call.reply().array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            call.reply().flag(find(call.arg(i)) != null);
        }
    }

    private void flush(CommandContext call) {
        Request request = call.request();
        if (request.count() > 3 || (request.count() == 3 && !request.is(2, "sync") && !request.is(2, "async"))) {
            throw new CommandException("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
        }
        cache.clear();
        broadcast(FLUSHED, Slice.of(""));
        call.reply().ok();
    }

    private void broadcast(byte tag, Slice source) {
        if (cluster.isClustered()) {
            cluster.broadcast(ByteBuffer.allocate(1 + source.length())
                    .put(tag)
                    .put(source.array(), source.offset(), source.length())
                    .array());
        }
    }

    private void onBroadcast(byte[] message) {
        Slice source = new Slice().wrap(message, 1, message.length - 1);
        switch (message[0]) {
            case LOADED -> cache.addLoaded(Script.parse(source));
            case EVALUATED -> cache.addEvaluated(Script.parse(source));
            case FLUSHED -> cache.clear();
            default -> {} // It is for another listener.
        }
    }

    private Script named(Slice sha) {
        Script script = find(sha);
        if (script == null) {
            throw new CommandException("NOSCRIPT No matching script. Please use EVAL.");
        }
        return script;
    }

    private @Nullable Script find(Slice sha) {
        return sha.length() == SHA_CHARS
                ? cache.find(new String(sha.array(), sha.offset(), SHA_CHARS, ISO_8859_1).toLowerCase(Locale.ROOT))
                : null;
    }

    private static List<Slice> keysOf(Request request) {
        return IntStream.range(FIRST_KEY, FIRST_KEY + keyCount(request))
                .mapToObj(request::arg)
                .toList();
    }

    private static int keyCount(Request request) {
        long count = request.integer(FIRST_KEY - 1);
        if (count > request.count() - FIRST_KEY) {
            throw new CommandException("ERR Number of keys can't be greater than number of args");
        }
        if (count < 0) {
            throw new CommandException("ERR Number of keys can't be negative");
        }
        return (int) count;
    }
}
