package frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.event.EventListener;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.events.AbstractSessionEvent;

/** This repository switches keyspace notifications on by itself, and learns from them that a session has ended. */
@SpringBootTest(
        classes = {Shop.class, IndexedSessionTest.Events.class},
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = "spring.session.data.redis.repository-type=indexed")
class IndexedSessionTest {
    static class Events {
        final List<String> seen = new CopyOnWriteArrayList<>();

        @EventListener
        void on(AbstractSessionEvent event) {
            seen.add(event.getClass().getSimpleName() + " " + event.getSessionId());
        }

        void awaitOne(String event) {
            await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> assertThat(seen).contains(event));
        }
    }

    @LocalServerPort
    private int port;

    @Autowired
    private FindByIndexNameSessionRepository<?> sessions;

    @Autowired
    private Events events;

    @Test
    void sessionsAreFoundByUserUntilTheyEnd() throws Exception {
        Shop.Visitor phone = new Shop.Visitor(port);
        String onPhone = phone.get("/login/ada/600");
        String onLaptop = new Shop.Visitor(port).get("/login/ada/600");
        events.awaitOne("SessionCreatedEvent " + onPhone);
        events.awaitOne("SessionCreatedEvent " + onLaptop);
        assertThat(sessions.findByPrincipalName("ada")).containsOnlyKeys(onPhone, onLaptop);

        phone.get("/logout");
        events.awaitOne("SessionDeletedEvent " + onPhone);
        assertThat(sessions.findByPrincipalName("ada")).containsOnlyKeys(onLaptop);
    }

    @Test
    void anIdleSessionExpires() throws Exception {
        events.awaitOne("SessionExpiredEvent " + new Shop.Visitor(port).get("/login/bob/1"));
        assertThat(sessions.findByPrincipalName("bob")).isEmpty();
    }
}
