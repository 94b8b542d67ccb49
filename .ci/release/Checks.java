import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.KeyValueStore;
import java.util.Arrays;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/** What the programs here share. All of them are compiled against the release. */
final class Checks {
    private Checks() {}

    static void expect(Object expected, Object actual, String what) {
        if (!Objects.equals(expected, actual)) {
            throw new AssertionError(what + ": expected " + expected + ", got " + actual);
        }
    }

    static void expectThrows(Class<? extends Exception> expected, Runnable call, String what) {
        Class<?> thrown = null;
        try {
            call.run();
        } catch (RuntimeException e) {
            thrown = e.getClass();
        }
        expect(expected, thrown, what);
    }

    /** Every key, with all that the store knows of it. */
    static SortedMap<String, String> contents(KeyValueStore store) {
        SortedMap<String, String> contents = new TreeMap<>();
        store.scan(new byte[0])
                .forEach(item -> contents.put(
                        text(item.key()),
                        Arrays.hashCode(item.value()) + " " + item.version() + " " + item.expiresAt() + " "
                                + item.mediaType()));
        return contents;
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
