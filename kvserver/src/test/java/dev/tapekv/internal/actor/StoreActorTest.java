package dev.tapekv.internal.actor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.BusyException;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.DataNotReadyException;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StoreActorTest {
    private Store store;
    private StoreActor actor;

    @BeforeEach
    void start(@TempDir Path data) {
        store = Store.open(data, new StoreOptions());
        actor = StoreActor.start(store);
    }

    @AfterEach
    void stop() {
        actor.close();
        store.close();
    }

    /** Without a listener the actor waits with no timeout, so one lost wake-up would hang this. */
    @Test
    void everyCallWakesTheIdleActor() {
        for (int i = 0; i < 5000; i++) {
            assertThat(actor.read(ReadAccess::size).join()).isZero();
        }
    }

    @Test
    void socketsGetATurnAfterASlowMessage() {
        AtomicBoolean turned = new AtomicBoolean();
        CompletableFuture<Boolean> turnedInBetween = new CompletableFuture<>();
        actor.execute(() -> {
            actor.loop().addAfterTurn(() -> turned.set(true));
            actor.execute(() -> turnedInBetween.complete(turned.get()));
            new CompletableFuture<>()
                    .completeOnTimeout("slow", 5, TimeUnit.MILLISECONDS)
                    .join();
        });
        assertThat(turnedInBetween.join()).isTrue();
    }

    @Test
    void aFullMailboxRefusesAtOnceAndRecovers() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        actor.execute(gate::join);
        List<CompletableFuture<Long>> accepted = Stream.generate(() -> actor.read(ReadAccess::size))
                .limit(StoreActor.MAX_BACKLOG)
                .toList();
        CompletableFuture<Long> refused = actor.read(ReadAccess::size);
        gate.complete(null);

        assertThatThrownBy(refused::join)
                .hasCauseInstanceOf(BusyException.class)
                .hasCauseInstanceOf(StoreUnavailableException.class);
        assertThat(accepted.stream().map(CompletableFuture::join).distinct()).containsExactly(0L);
        assertThat(actor.read(ReadAccess::size).join()).isZero();
    }

    @Test
    void onlyCallsThatKeepTheirOrderQueueBehindOneThatWaitsForTheTree() {
        CompletableFuture<Void> ready = new CompletableFuture<>();
        CompletableFuture<Long> waits = actor.inOrder().read(access -> {
            if (!ready.isDone()) {
                throw new DataNotReadyException("the keys are being put in order", ready);
            }
            return access.size();
        });
        CompletableFuture<Boolean> behind = actor.inOrder().read(access -> waits.isDone());
        put(actor).join();
        assertThat(behind).isNotDone();
        ready.complete(null);
        assertThat(waits.join()).isEqualTo(1);
        assertThat(behind.join()).isTrue();
    }

    @Test
    void aCallThatThrowsFailsAloneAndReleasesTheLock() {
        CompletableFuture<Object> failed = actor.write(access -> {
            throw new StackOverflowError("deep");
        });
        assertThatThrownBy(failed::join).hasRootCauseMessage("deep");
        assertThat(put(actor).join()).isPositive();
    }

    @Test
    void closingAnswersEarlierCallsRefusesLaterOnesAndEndsTheThread() {
        Thread thread = actor.read(access -> Thread.currentThread()).join();
        List<CompletableFuture<Long>> earlier =
                Stream.generate(() -> put(actor)).limit(1000).toList();
        actor.close();

        assertThat(earlier).allSatisfy(put -> assertThat(put).isCompleted());
        assertThatThrownBy(put(actor)::join).hasCauseInstanceOf(StoreClosedException.class);
        Eventually.holds("the thread has ended", () -> !thread.isAlive());
    }

    /** A callback runs on the actor, and may leave its thread interrupted. */
    @Test
    void anInterruptDoesNotStayOnTheActor() {
        actor.executeAndWait(() -> Thread.currentThread().interrupt());
        assertThat(actor.read(access -> Thread.currentThread().isInterrupted()).join())
                .isFalse();
    }

    @Test
    void itPrintsNothingAndLetsTheJvmExit(@TempDir Path data) {
        try (ServerProcess child =
                ServerProcess.launch(Forgetful.class, List.of(), Map.of(), List.of(data.toString()))) {
            assertThat(child.awaitExit()).isZero();
            assertThat(child.out() + child.err()).isEmpty();
        }
    }

    private static CompletableFuture<Long> put(StoreActor actor) {
        return actor.write(access -> access.put(Slice.of("key"), Slice.of("value")));
    }

    /** A program that closes nothing. */
    public static final class Forgetful {
        public static void main(String[] arguments) {
            put(StoreActor.start(Store.open(Path.of(arguments[0]), new StoreOptions())))
                    .join();
        }
    }
}
