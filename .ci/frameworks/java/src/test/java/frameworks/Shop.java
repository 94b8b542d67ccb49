package frameworks;

import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Objects;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** A web application that keeps a basket in its session. */
@EnableAutoConfiguration
@RestController
class Shop {
    /** A browser, with cookies of its own. */
    static final class Visitor {
        private final HttpClient http =
                HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
        private final int port;

        Visitor(int port) {
            this.port = port;
        }

        String get(String path) throws IOException, InterruptedException {
            URI uri = URI.create("http://127.0.0.1:" + port + path);
            return http.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString())
                    .body();
        }
    }

    @GetMapping("/add/{item}")
    String add(@PathVariable String item, HttpSession session) {
        String basket = Objects.toString(session.getAttribute("basket"), "") + item + ";";
        session.setAttribute("basket", basket);
        return basket;
    }

    @GetMapping("/login/{user}/{idleSeconds}")
    String logIn(@PathVariable String user, @PathVariable int idleSeconds, HttpSession session) {
        session.setAttribute(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, user);
        session.setMaxInactiveInterval(idleSeconds);
        return session.getId();
    }

    @GetMapping("/logout")
    void logOut(HttpSession session) {
        session.invalidate();
    }
}
