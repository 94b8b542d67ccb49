package dev.tapekv.bench.apps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.Procedure;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.embedded.Publication;
import io.lettuce.core.RedisClient;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each rule holds for its application, and notices when it is broken. */
@Timeout(120)
class RulesTest {
    @TempDir
    Path folder;

    @Test
    void racingScannersAdmitATicketThreeTimes() throws Exception {
        try (EmbeddedStore store = openWith(Procedure.atomic(Tickets::admit))) {
            List<Tickets> gates = Collections.nCopies(6, new Tickets(store));

            assertThat(TicketsTrial.scanAll(gates, "show", 50).lap().operations())
                    .isEqualTo(300);
        }
    }

    @Test
    void aProcedureThatForgetsToCountBreaksTheRule() {
        Procedure forgetful = Procedure.atomic((store, arguments) -> {
            byte[] answer = Tickets.admit(store, arguments);
            new Tickets(store).issue("show0");
            return answer;
        });
        try (EmbeddedStore store = openWith(forgetful)) {
            assertThatThrownBy(() -> TicketsTrial.scanAll(List.of(new Tickets(store)), "show", 2))
                    .isInstanceOf(BenchFailure.class)
                    .hasMessage("ticket show0 got in 6 times");
        }
    }

    @Test
    void competingPostsArriveOnceAndALostOrRepeatedOneIsNoticed() {
        try (EmbeddedStore store = EmbeddedStore.open(folder);
                Publication server = store.publish(0, EmbeddedStore.NO_HTTP);
                RedisClient lettuce = RedisClient.create("redis://127.0.0.1:" + server.port())) {
            Feed feed = new Feed(lettuce.connect(), "network");
            IntStream.range(0, 20).forEach(number -> feed.join(FeedTrial.participant(number)));
            List<CompletableFuture<Void>> fanOuts = IntStream.range(0, 20)
                    .mapToObj(number -> feed.post(FeedTrial.post(number)))
                    .toList();
            fanOuts.forEach(CompletableFuture::join);

            FeedTrial.checkInboxes(feed, 20);
            assertThatThrownBy(() -> FeedTrial.checkInboxes(feed, 21)).hasMessageContaining("inbox of participant21");
            feed.post(FeedTrial.post(0)).join();
            assertThatThrownBy(() -> FeedTrial.checkInboxes(feed, 20)).hasMessageContaining("[post0, post0]");
        }
    }

    @Test
    void aDocumentWithTheSameMeaningInOtherBytesIsNoticed() {
        try (EmbeddedStore store = EmbeddedStore.open(folder)) {
            new Events(store, "season").publish(EventsTrial.event(7));
            EventsTrial.checkBytes(store, "season", 7);

            byte[] key = "season:7".getBytes(UTF_8);
            store.put(key, (new String(store.get(key), UTF_8) + " ").getBytes(UTF_8));
            assertThatThrownBy(() -> EventsTrial.checkBytes(store, "season", 7))
                    .hasMessage("event 7 came back changed");
        }
    }

    @Test
    void aListWithTooFewOrTooManyCustomersIsNoticed() {
        Set<String> two = Set.of(
                CustomersTrial.customer(0).id(), CustomersTrial.customer(1).id());

        assertThat(CustomersTrial.checkList(two, 2)).isEqualTo(2);
        assertThatThrownBy(() -> CustomersTrial.checkList(two, 3)).hasMessageContaining("the list lacks");
        assertThatThrownBy(() -> CustomersTrial.checkList(two, 1)).hasMessageContaining("2 customers, not 1");
    }

    private EmbeddedStore openWith(Procedure admit) {
        return EmbeddedStore.builder(folder).procedure(Tickets.PROCEDURE, admit).open();
    }
}
