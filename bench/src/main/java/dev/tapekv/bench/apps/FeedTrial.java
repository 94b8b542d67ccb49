package dev.tapekv.bench.apps;

import dev.tapekv.bench.apps.Feed.Participant;
import dev.tapekv.bench.apps.Feed.Post;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Recording;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Unit;
import io.lettuce.core.RedisClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rule: each inbox gets each post once. */
final class FeedTrial implements Trial {
    private static final int CLIENTS = 8;
    private static final Variant AWAITED = new Variant("TapeKV, awaited", CLIENTS);
    private static final Variant NOT_AWAITED = new Variant("TapeKV, not awaited", CLIENTS);
    private static final int PARTICIPANTS = 1000;
    private static final int FRIENDS = 10;

    @Override
    public void run(Run run, Address server) throws Exception {
        int count = run.options().count(10_000, 300);
        try (RedisClient lettuce = RedisClient.create(server.url().replace("tapekv:", "redis:"))) {
            var connections = Stream.generate(lettuce::connect).limit(CLIENTS).toList();
            run.takeTurns("Feed", List.of(AWAITED, NOT_AWAITED), (variant, turn) -> {
                boolean awaited = variant.equals(AWAITED);
                String network = "feed-" + turn.round() + "-" + awaited;
                List<Feed> feeds = connections.stream()
                        .map(connection -> new Feed(connection, network))
                        .toList();
                Crowd.share(feeds, PARTICIPANTS, (feed, number) -> feed.join(participant(number)));

                Queue<CompletableFuture<Void>> fanOuts = new ConcurrentLinkedQueue<>();
                Recording posting = Crowd.share(feeds, count, (feed, number) -> {
                    CompletableFuture<Void> fanOut = feed.post(post(number));
                    fanOuts.add(fanOut);
                    if (awaited) {
                        fanOut.join();
                    }
                });
                long start = System.nanoTime();
                fanOuts.forEach(CompletableFuture::join);
                Lap delivering = new Lap(count, posting.lap().nanos() + System.nanoTime() - start);

                checkInboxes(feeds.get(0), count);
                turn.record(run.report().metric("Feed: posts delivered", Unit.PER_SECOND), delivering.perSecond());
                turn.record(run.report().latency("Feed: an author's wait"), posting.latencies());
            });
        }
        run.report()
                .checked("Feed: each of " + count + " posts reached each of " + FRIENDS
                        + " inboxes once, and no other.");
    }

    static void checkInboxes(Feed feed, int postCount) {
        Map<String, List<String>> expected = new HashMap<>();
        for (int number = 0; number < postCount; number++) {
            for (String friend : participant(number % PARTICIPANTS).friends()) {
                expected.computeIfAbsent(friend, name -> new ArrayList<>())
                        .add(post(number).id());
            }
        }
        for (int number = 0; number < PARTICIPANTS; number++) {
            List<String> wanted = expected.getOrDefault(name(number), List.of()).stream()
                    .sorted()
                    .toList();
            List<String> got = feed.inbox(name(number)).stream().sorted().toList();
            BenchFailure.check(
                    got.equals(wanted), "the inbox of " + name(number) + " holds " + got + ", not " + wanted);
        }
    }

    /** Neighbours share most of their friends, so their posts compete for the same inboxes. */
    static Participant participant(int number) {
        return new Participant(
                name(number),
                IntStream.rangeClosed(1, FRIENDS)
                        .mapToObj(step -> name((number + step) % PARTICIPANTS))
                        .toList());
    }

    static Post post(int number) {
        return new Post("post" + number, name(number % PARTICIPANTS), "The news, part " + number);
    }

    private static String name(int number) {
        return "participant" + number;
    }
}
