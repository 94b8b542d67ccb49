import dev.tapekv.client.RemoteStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Upgrades three members one at a time, under load, so that each version leads the other. Arguments: the release's
 * launcher, today's, a folder that holds {@code plugins}, and the class path of {@code NewWrite}.
 */
public final class RollingUpgrade {
    /** Below the range that the system hands out by itself. */
    private static final int FIRST_PORT = 17800;

    private static final int ROUNDS_A_STAGE = 10;
    private static final String COPIES = "tapekv_cluster_copies_total";

    private final String released;
    private final String today;
    private final String newWriteClassPath;
    private final List<Member> members = new ArrayList<>();
    private final Map<Member, Integer> roundsDone = new ConcurrentHashMap<>();
    /** The others copy the founder's empty store. A restart resets the count. */
    private final Map<Member, Double> foundingCopies = new HashMap<>();

    private final List<FutureTask<Void>> writers = new ArrayList<>();
    private volatile boolean isWriting = true;

    private RollingUpgrade(String released, String today, Path work, String newWriteClassPath) {
        this.released = released;
        this.today = today;
        this.newWriteClassPath = newWriteClassPath;
        for (String id : List.of("a", "b", "c")) {
            members.add(new Member(id, FIRST_PORT + 3 * members.size(), work));
        }
    }

    public static void main(String[] arguments) throws Exception {
        RollingUpgrade upgrade = new RollingUpgrade(arguments[0], arguments[1], Path.of(arguments[2]), arguments[3]);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> upgrade.members.forEach(Member::kill)));
        upgrade.run();
    }

    private void run() throws Exception {
        for (Member member : members) {
            member.start(released, join(Member::clusterItem));
        }
        for (Member member : members) {
            awaitServing(member);
            foundingCopies.put(member, member.metric(COPIES));
        }
        try (RemoteStore client = RemoteStore.connect("tapekv://" + join(Member::address))) {
            Load load = new Load(client);
            members.forEach(member -> startWriter(load, member));
            upgradeInTurn();
            isWriting = false;
            for (FutureTask<Void> writer : writers) {
                writer.get();
            }
            compareMembers(load);
        }
    }

    private void upgradeInTurn() throws Exception {
        runStage("The release alone");
        Member leader = leader();
        List<Member> followers = members.stream().filter(member -> member != leader).toList();
        restart(followers.get(0), today);
        runStage("One member is upgraded");
        restart(followers.get(1), today);
        runStage("Two are upgraded");
        restart(leader, released); // It hands over, and comes back to follow an upgraded member.
        runStage("The last of the release is restarted");
        expectChangedOver(followers.get(0), false);
        restart(leader, today);
        for (Member member : members) {
            await("the changeover on " + member.id, () -> member.metric("tapekv_cluster_feature_level") > 1);
        }
        expectChangedOver(leader, true);
        runStage("All are upgraded");
    }

    /** A corrected meaning must wait for the last member, and so must a new kind of write. */
    private void expectChangedOver(Member member, boolean hasChangedOver) throws Exception {
        await("requests to " + member.id, () -> {
            Checks.expect(hasChangedOver, Load.persistKeepsEtag(member), "a needless PERSIST keeps the ETag");
            return true;
        });
        String outcome = tryNewWrite(member);
        Checks.expect(
                true,
                outcome.matches(hasChangedOver ? "written after 0" : "(?s).*needs feature level.*\nnull"),
                "a new kind of write, which gave \"" + outcome + "\"");
    }

    private String tryNewWrite(Member member) throws IOException {
        Process process = new ProcessBuilder("java", "-cp", newWriteClassPath, "NewWrite", "tapekv://" + member.address())
                .redirectErrorStream(true)
                .start();
        return Checks.text(process.getInputStream().readAllBytes());
    }

    /** Waits for whole rounds of the load through every member. */
    private void runStage(String stage) throws Exception {
        roundsDone.clear();
        for (Member member : members) {
            await("writes through " + member.id, () -> {
                expectNoCopy(member);
                return roundsDone.getOrDefault(member, 0) >= ROUNDS_A_STAGE;
            });
        }
        System.out.println(stage + ", and " + (leader().runs(today) ? "today's code" : "the release") + " leads.");
    }

    private void startWriter(Load load, Member member) {
        FutureTask<Void> writer = new FutureTask<>(() -> {
            while (isWriting) {
                if (load.round(member, member.runs(today))) {
                    roundsDone.merge(member, 1, Integer::sum);
                }
                Thread.sleep(50);
            }
            return null;
        });
        writers.add(writer);
        Thread thread = new Thread(writer);
        thread.setDaemon(true);
        thread.start();
    }

    private void restart(Member member, String launcher) throws Exception {
        expectNoCopy(member);
        foundingCopies.put(member, 0.0);
        member.stop();
        member.start(launcher, join(Member::clusterItem));
        awaitServing(member);
    }

    private void compareMembers(Load load) throws Exception {
        Map<String, String> first = null;
        for (Member member : members) {
            try (RemoteStore store = RemoteStore.connect("tapekv://" + member.address())) {
                load.checkAcknowledged(store, member.id);
                Map<String, String> contents = Checks.contents(store);
                first = first == null ? contents : first;
                Checks.expect(first.keySet(), contents.keySet(), "the keys of " + member.id);
                first.forEach((key, item) -> Checks.expect(item, contents.get(key), key + " on " + member.id));
            }
            expectNoCopy(member);
        }
        System.out.println("The members are equal, and agree with " + load.acknowledgedKeys() + " acknowledged writes.");
    }

    /** A member whose writes differ from the leader's heals itself by a copy, which would hide the fault. */
    private void expectNoCopy(Member member) throws IOException, InterruptedException {
        Checks.expect(foundingCopies.get(member), member.metric(COPIES), "copies of the store by " + member.id);
    }

    private Member leader() throws Exception {
        List<Member> leaders = new ArrayList<>();
        await("a leader", () -> {
            for (Member member : members) {
                if (member.leads()) {
                    return leaders.add(member);
                }
            }
            return false;
        });
        return leaders.get(0);
    }

    private void awaitServing(Member member) throws Exception {
        await(member.id + " to serve", () -> member.http("GET", "/health", "").statusCode() == 200);
    }

    /** Fails as soon as a writer has failed or a member has exited. An {@link IOException} means "not yet". */
    private void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
        while (System.nanoTime() - deadline < 0) {
            for (FutureTask<Void> writer : writers) {
                if (writer.isDone()) {
                    writer.get();
                }
            }
            members.forEach(member -> Checks.expect(true, member.isAlive(), member.id + " is running"));
            try {
                if (condition.call()) {
                    return;
                }
            } catch (IOException notYet) {
                // It is starting, or there is an election.
            }
            Thread.sleep(200);
        }
        throw new AssertionError("waited in vain for " + what);
    }

    private String join(Function<Member, String> part) {
        return members.stream().map(part).collect(Collectors.joining(","));
    }
}
