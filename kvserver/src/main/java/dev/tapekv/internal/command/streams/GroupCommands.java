package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.command.collections.Rows;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.stream.ConsumerGroup;
import dev.tapekv.internal.types.stream.StreamConsumer;
import dev.tapekv.internal.types.stream.StreamId;
import dev.tapekv.internal.types.stream.StreamValue;

/** {@code XGROUP}: a stream's consumer groups, and their consumers. */
final class GroupCommands {
    static final Keys SECOND = new Keys(2, 2, 1);

    private record Options(boolean createsStream, long entriesRead) {}

    private GroupCommands() {}

    static void addTo(Rows rows) {
        Subcommands subcommands = new Subcommands()
                .add("CREATE key group id|$ [MKSTREAM] [ENTRIESREAD n]", -5, GroupCommands::create)
                .add("SETID key group id|$ [ENTRIESREAD n]", -5, GroupCommands::setId)
                .add("DESTROY key group", 4, GroupCommands::destroy)
                .add("CREATECONSUMER key group consumer", 5, GroupCommands::createConsumer)
                .add("DELCONSUMER key group consumer", 5, GroupCommands::deleteConsumer);
        rows.writeUngrouped("xgroup", -2, SECOND, Rows.grouped(subcommands));
    }

    static String noKeyOrGroup(Request request, int keyIndex, int groupIndex) {
        return "NOGROUP No such key '" + request.excerpt(keyIndex) + "' or consumer group '"
                + request.excerpt(groupIndex) + "'";
    }

    /** The group that a subcommand names after its key, which is open. */
    static ConsumerGroup named(CommandContext call) {
        ConsumerGroup group = ConsumerGroup.find(call.stream(), call.arg(3));
        if (group == null) {
            throw new CommandException(
                    "NOGROUP No such consumer group '" + call.request().excerpt(3) + "' for key name '"
                            + call.request().excerpt(2) + "'");
        }
        return group;
    }

    private static void create(CommandContext call) {
        Options options = parseOptions(call.request(), true);
        StreamValue stream = call.stream();
        boolean found = open(call, options.createsStream);
        if (call.count() > 8) {
            throw StreamArguments.malformedSubcommand(call.request(), "XGROUP");
        }
        boolean fromEnd = call.request().is(4, "$");
        StreamId id = fromEnd ? StreamId.MIN : StreamArguments.id(call.request(), 4);
        if (!found) {
            stream.create();
        } else if (ConsumerGroup.find(stream, call.arg(3)) != null) {
            throw new CommandException("BUSYGROUP Consumer Group name already exists");
        }
        ConsumerGroup.create(stream, call.arg(3), fromEnd ? stream.lastId() : id, options.entriesRead);
        stream.save();
        call.reply().ok();
    }

    private static void setId(CommandContext call) {
        Options options = parseOptions(call.request(), false);
        open(call, false);
        ConsumerGroup group = named(call);
        if (call.count() > 7) {
            throw StreamArguments.malformedSubcommand(call.request(), "XGROUP");
        }
        StreamId id = call.request().is(4, "$") ? call.stream().lastId() : StreamArguments.bound(call.request(), 4, 0);
        group.setPosition(id, options.entriesRead);
        call.stream().save();
        call.reply().ok();
    }

    private static void destroy(CommandContext call) {
        open(call, false);
        ConsumerGroup group = ConsumerGroup.find(call.stream(), call.arg(3));
        if (group != null) {
            group.destroy();
            call.stream().save();
        }
        call.reply().flag(group != null);
    }

    private static void createConsumer(CommandContext call) {
        open(call, false);
        ConsumerGroup group = named(call);
        boolean isNew = group.findConsumer(call.arg(4)) == null;
        if (isNew) {
            group.createConsumer(call.arg(4));
            call.stream().save();
        }
        call.reply().flag(isNew);
    }

    private static void deleteConsumer(CommandContext call) {
        open(call, false);
        ConsumerGroup group = named(call);
        StreamConsumer consumer = group.findConsumer(call.arg(4));
        long pending = 0;
        if (consumer != null) {
            pending = group.deleteConsumer(consumer);
            call.stream().save();
        }
        call.reply().integer(pending);
    }

    private static boolean open(CommandContext call, boolean mayBeAbsent) {
        boolean found = call.stream().open(call.arg(2));
        if (!found && !mayBeAbsent) {
            throw new CommandException(
                    "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may"
                            + " want to use the MKSTREAM option to create an empty stream automatically.");
        }
        return found;
    }

    private static Options parseOptions(Request request, boolean creates) {
        boolean createsStream = false;
        long entriesRead = ConsumerGroup.UNKNOWN;
        for (int i = 5; i < request.count(); i++) {
            if (creates && request.is(i, "mkstream")) {
                createsStream = true;
            } else if (i + 1 < request.count() && request.is(i, "entriesread")) {
                entriesRead = request.integer(++i);
                if (entriesRead < ConsumerGroup.UNKNOWN) {
                    throw new CommandException("ERR value for ENTRIESREAD must be positive or -1");
                }
            } else {
                throw StreamArguments.malformedSubcommand(request, "XGROUP");
            }
        }
        return new Options(createsStream, entriesRead);
    }
}
