package dev.tapekv.internal.feed;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.pubsub.Message;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.watch.ChangePage;
import dev.tapekv.internal.watch.RawChange;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the changes of all databases as Redis's keyspace notifications, to this server's subscribers. It is a watch like
 * any other, and while it is switched off there is none. Only the actor may use it.
 */
public final class KeyspaceNotifier {
    private static final String SETTING = "notify-keyspace-events";
    private static final String CLASSES_OF_A = "g$lshzxetd";
    private static final String OTHER_LETTERS = "nKEm";
    private static final long RETRY_MILLIS = 500;

    private final Feed feed;
    private final StoreActor actor;
    private final ServerContext server;

    /** Without {@code A}, and in the order in which Redis lists them. */
    private String letters = "";

    private @Nullable Subscription subscription;

    private KeyspaceNotifier(Feed feed, StoreActor actor, ServerContext server) {
        this.feed = feed;
        this.actor = actor;
        this.server = server;
    }

    public static void addTo(ServerContext server, Feed feed, StoreActor actor, String firstValue) {
        KeyspaceNotifier notifier = new KeyspaceNotifier(feed, actor, server);
        server.settings().add(SETTING, () -> notifier.letters.replace(CLASSES_OF_A, "A"), notifier::configure);
        if (!firstValue.isEmpty()) {
            actor.executeAndWait(() -> notifier.configure(firstValue));
        }
    }

    /** Returns the letters that a value of the setting stands for, or throws an {@link IllegalArgumentException}. */
    public static String parse(String text) {
        String all = CLASSES_OF_A + OTHER_LETTERS;
        String wanted = text.replace("A", CLASSES_OF_A);
        if (!wanted.chars().allMatch(letter -> all.indexOf(letter) >= 0)) {
            throw new IllegalArgumentException("Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
        }
        StringBuilder letters = new StringBuilder();
        all.chars().filter(letter -> wanted.indexOf(letter) >= 0).forEach(letters::appendCodePoint);
        return letters.toString();
    }

    private void configure(String text) {
        String wanted = parse(text);
        boolean on = wanted.contains("K") || wanted.contains("E");
        if (on && subscription == null) {
            subscribe(server.store().lastVersion());
            server.recentWrites().switchOn(true);
        } else if (!on && subscription != null) {
            subscription.close();
            subscription = null;
            server.recentWrites().switchOn(false);
        }
        letters = wanted;
    }

    private void subscribe(long afterVersion) {
        Subscription begun = feed.subscribeToAllKeys(afterVersion);
        subscription = begun;
        readOn(begun, afterVersion);
    }

    private void readOn(Subscription from, long version) {
        var unused = from.next()
                .whenCompleteAsync(
                        (page, failure) -> {
                            if (subscription == from && failure == null) {
                                readOn(from, page.version());
                                publish(page);
                            } else if (subscription == from && !feed.isClosed()) {
                                retry(from, version, Futures.unwrap(failure));
                            }
                        },
                        actor);
    }

    /** A member that is cut off, or is taking over a copy, has its history again later. */
    private void retry(Subscription failed, long version, Throwable failure) {
        boolean passing = failure instanceof StoreUnavailableException || failure instanceof StoreClosedException;
        if (!passing) {
            System.getLogger(KeyspaceNotifier.class.getName())
                    .log(Level.WARNING, "some keyspace notifications are lost: " + failure.getMessage());
        }
        long next = passing ? version : server.store().lastVersion();
        CompletableFuture.delayedExecutor(RETRY_MILLIS, MILLISECONDS, actor).execute(() -> {
            if (subscription == failed) {
                subscribe(next);
            }
        });
    }

    private void publish(ChangePage page) {
        for (RawChange change : page.changes()) {
            String command = server.recentWrites().commandOf(change.version());
            if (server.broker().hasSubscribers()) {
                KeyspaceEvent.of(change, command).forEach(event -> publish(change, event));
            }
        }
    }

    private void publish(RawChange change, KeyspaceEvent event) {
        if (letters.indexOf(event.eventClass()) >= 0) {
            byte[] name = event.name().getBytes(US_ASCII);
            if (letters.indexOf('K') >= 0) {
                deliver("__keyspace@" + change.database() + "__:", change.key(), name);
            }
            if (letters.indexOf('E') >= 0) {
                deliver("__keyevent@" + change.database() + "__:", name, change.key());
            }
        }
    }

    private void deliver(String channelStart, byte[] channelEnd, byte[] payload) {
        ByteBuffer channel = ByteBuffer.allocate(channelStart.length() + channelEnd.length)
                .put(channelStart.getBytes(US_ASCII))
                .put(channelEnd);
        server.broker().deliver(new Message(Slice.of(channel.array()), Slice.of(payload), false));
    }
}
