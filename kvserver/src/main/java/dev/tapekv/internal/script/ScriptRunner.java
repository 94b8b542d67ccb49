package dev.tapekv.internal.script;

import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.memory.MemoryBudget;
import org.jspecify.annotations.Nullable;

/** Runs each script as a group of the store, and replaces the interpreter when one has left too much behind in it. */
final class ScriptRunner {
    private final ScriptLimits limits;
    private final ScriptGuard guard;
    private final NestedCommands commands;
    private @Nullable Interpreter interpreter;

    /** Starts an interpreter, so that a machine that cannot is found out at once. */
    ScriptRunner(ScriptLimits limits, MemoryBudget budget) {
        this.limits = limits;
        guard = new ScriptGuard(limits);
        commands = new NestedCommands(limits, budget);
        interpreter = new Interpreter(limits, guard, commands);
    }

    /** Throws the error to reply with, if the script is not valid Lua. */
    void compile(Script script) {
        try {
            startInterpreter().compile(script);
            guard.throwIfStopped();
        } finally {
            finish();
        }
    }

    /** A script's own error is its reply, and keeps its writes. What is thrown has undone them. */
    void run(Script script, int keyCount, CommandContext call) {
        if (script.readOnly() || call.command().access() == Access.READ) {
            runGuarded(script, keyCount, call, true);
        } else {
            call.atomically(inGroup -> runGuarded(script, keyCount, inGroup, false));
        }
    }

    void discardInterpreter() {
        if (interpreter != null) {
            interpreter.close();
            interpreter = null;
        }
    }

    private void runGuarded(Script script, int keyCount, CommandContext call, boolean readOnly) {
        int database = call.database();
        try {
            commands.start(call, readOnly);
            startInterpreter()
                    .run(script, call.request(), keyCount, call.session().reply());
            guard.throwIfStopped();
        } finally {
            call.session().setDatabase(database); // A script's SELECT ends with it.
            commands.finish();
            finish();
        }
    }

    /** The script's time starts once there is one. */
    private Interpreter startInterpreter() {
        if (interpreter == null) {
            interpreter = new Interpreter(limits, guard, commands);
        }
        guard.start();
        return interpreter;
    }

    private void finish() {
        guard.finish();
        if (interpreter != null && !interpreter.tidyUp()) {
            discardInterpreter();
        }
    }
}
