package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random commands on one list, which grows past the packed limit, is emptied, and outlives restarts. */
class ListModelTest {
    private final List<String> model = new ArrayList<>();
    private Random random;
    private RespClient client;
    private int made;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void aListBehavesAsAnArrayListDoes(long seed, @TempDir Path data) {
        random = new Random(seed);
        for (int life = 0; life < 3; life++) {
            try (TestServer server = TestServer.start(data);
                    RespClient connected = server.connect()) {
                client = connected;
                for (int step = 0; step < 300; step++) {
                    expect(model, "LRANGE", 0, -1);
                    change();
                }
            }
        }
    }

    private void change() {
        int size = model.size();
        int index = size == 0 ? 0 : random.nextInt(size);
        switch (size == 0 ? 0 : random.nextInt(12)) {
            case 0, 1, 2 -> push(random.nextBoolean(), 1 + random.nextInt(12));
            case 3, 4 ->
                pop(random.nextBoolean(), Math.min(size, 1 + random.nextInt(random.nextInt(30) == 0 ? 999 : 9)));
            case 5 -> insert(model.get(index), random.nextBoolean());
            case 6 -> { // More than there is room for between two positions.
                String pivot = model.get(index);
                boolean after = random.nextBoolean();
                for (int i = random.nextInt(40); i > 0; i--) {
                    insert(pivot, after);
                }
            }
            case 7 ->
                remove(model.get(random.nextBoolean() ? index : random.nextInt(2) * (size - 1)), random.nextInt(5) - 2);
            case 8 -> {
                model.set(index, element());
                expect("+OK", "LSET", index - size, model.get(index));
            }
            case 9 -> {
                int first = random.nextInt(1 + size / 8);
                model.subList(size - random.nextInt(1 + size / 8), size).clear();
                expect("+OK", "LTRIM", first, model.size() - 1);
                model.subList(0, first).clear();
            }
            case 10 -> expect((long) model.lastIndexOf(model.get(index)), "LPOS", model.get(index), "RANK", -1);
            default -> expect(model.subList(index, Math.min(size, index + 5)), "LRANGE", index, index + 4);
        }
    }

    private void push(boolean left, int count) {
        for (int i = 0; i < count; i++) {
            String element = element();
            model.add(left ? 0 : model.size(), element);
            expect((long) model.size(), left ? "LPUSH" : "RPUSH", element);
        }
    }

    private void pop(boolean left, int count) {
        List<String> popped = new ArrayList<>();
        while (popped.size() < count) {
            popped.add(model.remove(left ? 0 : model.size() - 1));
        }
        expect(popped, left ? "LPOP" : "RPOP", count);
    }

    private void insert(String pivot, boolean after) {
        String element = element();
        model.add(model.indexOf(pivot) + (after ? 1 : 0), element);
        expect((long) model.size(), "LINSERT", after ? "AFTER" : "BEFORE", pivot, element);
    }

    private void remove(String element, int count) {
        long removed = Math.min(Collections.frequency(model, element), count == 0 ? model.size() : Math.abs(count));
        for (int i = 0; i < removed; i++) {
            model.remove(count < 0 ? model.lastIndexOf(element) : model.indexOf(element));
        }
        expect(removed, "LREM", count, element);
    }

    private String element() {
        return random.nextInt(8) == 0 ? "common" : made++ + "-".repeat(random.nextInt(10) == 0 ? 130 : 20);
    }

    private void expect(Object reply, String command, Object... arguments) {
        List<Object> request = new ArrayList<>(List.of(command, "list"));
        Collections.addAll(request, arguments);
        assertThat(client.call(request.toArray())).as("%s", request).isEqualTo(reply);
    }
}
