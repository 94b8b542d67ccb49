package frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.session.data.redis.RedisSessionRepository;

@SpringBootTest(classes = Shop.class, webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
class SpringSessionTest {
    @LocalServerPort
    private int port;

    @Autowired
    private RedisSessionRepository sessions;

    @Test
    void eachVisitorKeepsABasketUntilLoggingOut() throws Exception {
        Shop.Visitor ada = new Shop.Visitor(port);
        String id = ada.get("/login/ada/600");
        ada.get("/add/tea");
        assertThat(new Shop.Visitor(port).get("/add/jam")).isEqualTo("jam;");
        assertThat(ada.get("/add/milk")).isEqualTo("tea;milk;");
        assertThat((Object) sessions.findById(id)).isNotNull();

        ada.get("/logout");
        assertThat((Object) sessions.findById(id)).isNull();
        assertThat(ada.get("/add/bread")).isEqualTo("bread;");
    }
}
