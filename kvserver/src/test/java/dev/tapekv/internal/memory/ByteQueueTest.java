package dev.tapekv.internal.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ByteQueueTest implements MemoryQuota {
    private long heldBytes;

    @Override
    public void reserve(long bytes) {
        heldBytes += bytes;
    }

    @Override
    public void release(long bytes) {
        heldBytes -= bytes;
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void itHoldsWhatAStringWouldAndLittleMore(long seed) {
        Random random = new Random(seed);
        ByteQueue queue = new ByteQueue(new ChunkPool(), this);
        StringBuilder model = new StringBuilder();
        for (int step = 0; step < 1000; step++) {
            // Mostly up to a chunk's edge, or just beside it.
            byte[] bytes = new byte[random.nextInt(5) * Chunk.BYTES / 2 + random.nextInt(4) / 3];
            random.nextBytes(bytes);
            switch (random.nextInt(5)) {
                case 0 -> {
                    queue.addLast(ByteBuffer.wrap(bytes));
                    model.append(new String(bytes, ISO_8859_1));
                }
                case 1 -> {
                    queue.addFirst(bytes, 0, bytes.length);
                    model.insert(0, new String(bytes, ISO_8859_1));
                }
                default -> {
                    int count = Math.min(bytes.length, model.length());
                    queue.removeFirst(count);
                    model.delete(0, count);
                }
            }
            int from = random.nextInt(model.length() + 1);
            byte[] rest = new byte[queue.size() - from];
            queue.copy(from, rest, 0, rest.length);
            assertThat(new String(rest, ISO_8859_1)).isEqualTo(model.substring(from));
            assertThat(heldBytes)
                    .isBetween((long) model.length(), model.isEmpty() ? 0 : model.length() + 2L * Chunk.BYTES);
        }
    }
}
