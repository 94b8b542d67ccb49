package dev.tapekv.internal.cluster.membership;

import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** {@code TAPE.CLUSTER STATUS}, {@code ADD member} and {@code REMOVE id}, which {@code tapekv cluster} sends. */
public final class AdminCommand {
    private static final int MAX_CALLS_AT_ONCE = 8;
    private static final List<String> HEADINGS =
            List.of("ID", "ADDRESS", "ROLE", "TERM", "APPLIED", "LAG", "KEYS", "LEVEL", "VERSION", "STATE");

    private final Supplier<MemberStatus> status;
    private final Membership membership;
    private final Peers peers;
    private final Executor background;
    private final Semaphore calls = new Semaphore(MAX_CALLS_AT_ONCE);

    public AdminCommand(Supplier<MemberStatus> status, Membership membership, Peers peers, Executor background) {
        this.status = status;
        this.membership = membership;
        this.peers = peers;
        this.background = background;
    }

    public void run(CommandContext call) {
        Request request = call.request();
        if (request.count() == 2 && request.is(1, "status")) {
            answerLater(call, () -> {
                String table = format(rows());
                return reply -> reply.verbatim(table);
            });
        } else if (request.count() == 3 && request.is(1, "add")) {
            change(call, Rpc.ADD_MEMBER, parse(request.arg(2).toString()).toString());
        } else if (request.count() == 3 && request.is(1, "remove")) {
            change(call, Rpc.REMOVE_MEMBER, request.excerpt(2));
        } else {
            throw CommandException.syntax();
        }
    }

    private static MemberAddress parse(String text) {
        try {
            return MemberAddress.parse(text);
        } catch (IllegalArgumentException e) {
            throw new CommandException("ERR a member is given as " + MemberAddress.FORM);
        }
    }

    private void change(CommandContext call, Rpc change, String argument) {
        answerLater(call, () -> {
            membership.askLeader(change, argument);
            return Reply::ok;
        });
    }

    private void answerLater(CommandContext call, Supplier<Consumer<Reply>> work) {
        if (!calls.tryAcquire()) {
            throw new CommandException("BUSY " + MAX_CALLS_AT_ONCE + " calls about the cluster are under way");
        }
        DeferredReply place = call.park();
        var unused = CompletableFuture.supplyAsync(work, background).whenComplete((reply, failure) -> {
            calls.release();
            if (failure == null) {
                place.finish(reply);
            } else {
                place.fail(failure);
            }
        });
    }

    private List<List<String>> rows() {
        MemberStatus self = status.get();
        Map<String, String> members = new TreeMap<>(self.members());
        members.put(self.id(), self.address().raftAddress());
        Map<String, Peers.Answer> answers = peers.describe(members.values());
        long newestIndex = answers.values().stream()
                .map(Peers.Answer::status)
                .mapToLong(member -> member == null || isForeign(member) ? -1 : member.appliedIndex())
                .max()
                .orElse(-1);
        List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
        members.forEach((id, address) -> rows.add(row(id, address, requireNonNull(answers.get(address)), newestIndex)));
        return rows;
    }

    private boolean isForeign(MemberStatus member) {
        return member.isSettled() && !member.clusterId().equals(status.get().clusterId());
    }

    private List<String> row(String id, String raftAddress, Peers.Answer answer, long newestIndex) {
        MemberStatus member = answer.status();
        if (member == null || isForeign(member)) {
            String why = member == null ? answer.failure() : "its folder belongs to another cluster";
            return List.of(id, raftAddress, "unreachable", "-", "-", "-", "-", "-", "-", why);
        }
        return List.of(
                id,
                member.address().toString().substring(member.id().length() + 1),
                member.role(),
                Long.toString(member.term()),
                Long.toString(member.appliedIndex()),
                Long.toString(newestIndex - member.appliedIndex()),
                Long.toString(member.keys()),
                member.level() + "/" + member.knownLevel(),
                member.version(),
                member.refusal().isEmpty() ? "serving" : member.refusal());
    }

    private static String format(List<List<String>> rows) {
        int[] widths = new int[HEADINGS.size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        StringBuilder table = new StringBuilder();
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length - 1; column++) {
                table.append(row.get(column))
                        .append(" ".repeat(widths[column] - row.get(column).length() + 2));
            }
            table.append(row.get(widths.length - 1)).append('\n');
        }
        return table.toString();
    }
}
