package dev.tapekv.internal.command;

import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.protocol.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The handler of a command whose first argument says what to do. It adds {@code HELP}. */
public final class Subcommands implements Handler {
    private record Subcommand(String name, String usage, int arity, Handler handler) {}

    private final List<Subcommand> subcommands = new ArrayList<>();

    public Subcommands() {
        add("HELP", 2, this::help);
    }

    /**
     * Adds a subcommand.
     *
     * @param usage its name and arguments, as {@code HELP} shows them
     * @param arity as a {@link Command}'s, with both names counted
     */
    public Subcommands add(String usage, int arity, Handler handler) {
        subcommands.add(new Subcommand(usage.split(" ", 2)[0].toLowerCase(Locale.ROOT), usage, arity, handler));
        return this;
    }

    /** Each with its name first. */
    public List<String> usages() {
        return subcommands.stream().map(Subcommand::usage).toList();
    }

    @Override
    public void run(CommandContext call) {
        Subcommand chosen = subcommands.stream()
                .filter(subcommand -> call.request().is(1, subcommand.name()))
                .findFirst()
                .orElseThrow(() -> new CommandException("ERR unknown subcommand '"
                        + call.request().excerpt(1) + "'. Try " + call.command().upperCaseName() + " HELP."));
        if (!Command.accepts(chosen.arity(), call.count())) {
            throw CommandException.wrongArity(call.command().name() + "|" + chosen.name());
        }
        chosen.handler().run(call);
    }

    private void help(CommandContext call) {
        call.reply().array(subcommands.size());
        subcommands.forEach(
                subcommand -> call.reply().simple(call.command().upperCaseName() + " " + subcommand.usage()));
    }
}
