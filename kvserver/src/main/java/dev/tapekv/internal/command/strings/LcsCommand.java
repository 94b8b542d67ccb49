package dev.tapekv.internal.command.strings;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.CommonSubsequence;
import dev.tapekv.internal.types.CommonSubsequence.Run;
import java.util.List;

/** {@code LCS key key [LEN] [IDX] [MINMATCHLEN n] [WITHMATCHLEN]}. */
public final class LcsCommand {
    private boolean lengthOnly;
    private boolean withRuns;
    private boolean withRunLengths;
    private long minRunLength;

    private LcsCommand(Request request) {
        for (int i = 3; i < request.count(); i++) {
            if (request.is(i, "len")) {
                lengthOnly = true;
            } else if (request.is(i, "idx")) {
                withRuns = true;
            } else if (request.is(i, "withmatchlen")) {
                withRunLengths = true;
            } else if (request.is(i, "minmatchlen") && i + 1 < request.count()) {
                minRunLength = request.integer(++i);
            } else {
                throw CommandException.syntax();
            }
        }
        if (lengthOnly && withRuns) {
            throw new CommandException("ERR If you want both the length and indexes, please just use IDX.");
        }
    }

    public static void addTo(CommandTable table) {
        table.add(FeatureLevel.EFFECTS, "lcs", -3, Command.Access.READ, new Command.Keys(1, 2, 1), LcsCommand::run);
    }

    private static void run(CommandContext call) {
        call.keys().stopTime();
        long tableBytes = CommonSubsequence.tableBytes(lengthOf(call, 1), lengthOf(call, 2));
        LcsCommand command = new LcsCommand(call.request());
        if (tableBytes > Limits.MAX_VALUE_BYTES) {
            throw new CommandException("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
        }
        call.spend(tableBytes);
        call.session().quota().reserve(tableBytes);
        try {
            command.reply(call.reply(), new CommonSubsequence(valueOf(call, 1), valueOf(call, 2)));
        } finally {
            call.session().quota().release(tableBytes);
        }
    }

    private static int lengthOf(CommandContext call, int index) {
        boolean found = call.keys().findAny(call.arg(index));
        if (found && call.entry().type() != ValueType.STRING) {
            throw new CommandException("ERR The specified keys must contain string values");
        }
        return found ? call.entry().valueLength() : 0;
    }

    private static byte[] valueOf(CommandContext call, int index) {
        return call.find(call.arg(index)) ? call.entry().copyValue() : new byte[0];
    }

    private void reply(Reply reply, CommonSubsequence common) {
        if (lengthOnly) {
            reply.integer(common.bytes().length);
        } else if (withRuns) {
            List<Run> runs = common.runs().stream()
                    .filter(run -> run.length() >= minRunLength)
                    .toList();
            reply.map(2);
            reply.bulk("matches");
            reply.array(runs.size());
            runs.forEach(run -> reply(reply, run));
            reply.bulk("len");
            reply.integer(common.bytes().length);
        } else {
            reply.bulk(common.bytes());
        }
    }

    private void reply(Reply reply, Run run) {
        reply.array(withRunLengths ? 3 : 2);
        for (long start : new long[] {run.startInFirst(), run.startInSecond()}) {
            reply.array(2);
            reply.integer(start);
            reply.integer(start + run.length() - 1);
        }
        if (withRunLengths) {
            reply.integer(run.length());
        }
    }
}
