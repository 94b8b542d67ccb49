package dev.tapekv.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.Codecs;
import dev.tapekv.Item;
import dev.tapekv.KeyRange;
import dev.tapekv.KeyValueStore;
import dev.tapekv.WrongTypeException;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.embedded.Publication;
import dev.tapekv.internal.testing.RespClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the Java API makes of the collections that Redis clients keep in the same store. */
class CollectionsBesideTest {
    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    @ParameterizedTest(name = "remote: {0}")
    @ValueSource(booleans = {false, true})
    void aCollectionIsAKeyWithoutBytes(boolean remotely, @TempDir Path folder) {
        try (EmbeddedStore embedded = EmbeddedStore.open(folder);
                Publication published = embedded.publish(0, 0);
                RespClient redis = RespClient.connect(published.port());
                RemoteStore remote = RemoteStore.connect("tapekv://127.0.0.1:" + published.port())) {
            KeyValueStore store = remotely ? remote : embedded;
            store.put(bytes("a"), bytes("1"));
            store.put(bytes("z"), bytes("2"));
            for (int i = 0; i < 40; i++) {
                redis.call("HSET", "h" + i, "field", "v".repeat(100 * i));
            }

            assertThatThrownBy(() -> store.get(bytes("h1"))).isInstanceOf(WrongTypeException.class);
            assertThatThrownBy(() -> store.getItem(bytes("h39"))).isInstanceOf(WrongTypeException.class);
            assertThatThrownBy(() -> store.getAll(List.of(bytes("a"), bytes("h1"))))
                    .isInstanceOf(WrongTypeException.class);
            assertThat(store.scan(KeyRange.all()).map(Item::value)).containsExactly(bytes("1"), bytes("2"));
            Map<String, String> map = store.map(Codecs.string(), Codecs.string());
            map.replaceAll((key, value) -> value + "0");
            assertThat(map.entrySet().stream()).containsExactly(Map.entry("a", "10"), Map.entry("z", "20"));
            assertThat(store.keys(bytes(""))).hasSize(42);
            assertThat(store.size()).isEqualTo(42);
            assertThat(store.contains(bytes("h1"))).isTrue();
            assertThat(store.expire(bytes("h39"), Duration.ofHours(1))).isTrue();
            assertThat(redis.call("HSTRLEN", "h39", "field")).isEqualTo(3900L);
            assertThat(store.delete(bytes("h1"))).isTrue();
            store.put(bytes("h2"), bytes("3"));
            assertThat(redis.call("TYPE", "h2")).isEqualTo("+string");
        }
    }
}
