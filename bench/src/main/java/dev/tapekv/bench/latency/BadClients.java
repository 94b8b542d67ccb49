package dev.tapekv.bench.latency;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tapekv.bench.servers.RespClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** Clients that take all they can get of a server, or stall it. One that is thrown out comes back. */
final class BadClients implements AutoCloseable {
    private static final int STEP_BYTES = 64 << 10;

    /** What a client sends over and over, and whether it takes the replies. */
    private record Habit(ByteBuffer requests, boolean reads) {
        Habit(String request, boolean reads) {
            this(bufferOf(request.repeat(1 + STEP_BYTES / request.length())), reads);
        }
    }

    private static final List<Habit> HABITS = List.of(
            new Habit("PING\r\n", true),
            new Habit("GET medium\r\n", true),
            new Habit("GET large\r\n", true),
            new Habit("GET large\r\n", false),
            new Habit("MGET" + " medium".repeat(300) + "\r\n", false),
            new Habit("*1048576\r\n" + "$0\r\n\r\n".repeat(1 << 20), true),
            new Habit("x", true));

    private final InetSocketAddress server;
    private final List<Client> clients = new ArrayList<>();
    private final ByteBuffer replies = ByteBuffer.allocateDirect(STEP_BYTES);
    private int next;

    BadClients(int port, int size) throws IOException {
        server = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        for (int i = 0; i < size; i++) {
            clients.add(new Client(HABITS.get(i % HABITS.size())));
        }
    }

    /** Stores the values that the crowd asks for. */
    static void prepare(RespClient client) throws IOException {
        client.call("MSET", "medium", "m".repeat(60_000), "large", "l".repeat(8 << 20));
    }

    private static ByteBuffer bufferOf(String text) {
        return ByteBuffer.allocateDirect(text.length()).put(text.getBytes(US_ASCII));
    }

    /** Gives one client a turn, which never waits. */
    void step() throws IOException {
        if (!clients.isEmpty()) {
            next = (next + 1) % clients.size();
            clients.get(next).step();
        }
    }

    @Override
    public void close() throws IOException {
        for (Client client : clients) {
            client.channel.close();
        }
    }

    private final class Client {
        private final Habit habit;
        private SocketChannel channel = connect();
        private int sent;

        Client(Habit habit) throws IOException {
            this.habit = habit;
        }

        private SocketChannel connect() throws IOException {
            SocketChannel opened = SocketChannel.open();
            opened.configureBlocking(false);
            opened.connect(server);
            return opened;
        }

        void step() throws IOException {
            if (!exchange()) {
                channel.close();
                channel = connect();
                sent = 0;
            }
        }

        private boolean exchange() {
            try {
                if (!channel.finishConnect()) {
                    return true;
                }
                int length = habit.requests.capacity();
                sent += channel.write(habit.requests.clear().position(sent).limit(Math.min(length, sent + STEP_BYTES)));
                sent %= length;
                return !habit.reads || channel.read(replies.clear()) >= 0;
            } catch (IOException thrownOut) {
                return false;
            }
        }
    }
}
