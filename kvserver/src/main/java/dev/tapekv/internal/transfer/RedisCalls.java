package dev.tapekv.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.remote.Commands;
import dev.tapekv.internal.remote.ErrorReply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@link Commands} with arguments of any kind, and replies in the shape that the caller expects. */
record RedisCalls(Commands commands) {
    /** An argument is bytes, a list of them, or anything else as text. */
    void send(Object... arguments) throws IOException {
        List<byte[]> command = new ArrayList<>();
        for (Object argument : arguments) {
            if (argument instanceof List<?> several) {
                several.forEach(each -> command.add(bytes(each)));
            } else {
                command.add(bytes(argument));
            }
        }
        commands.send(command);
    }

    /** Throws an error reply. */
    @Nullable
    Object receive() throws IOException {
        return checked(commands.receive());
    }

    @Nullable
    Object call(Object... arguments) throws IOException {
        send(arguments);
        return receive();
    }

    static @Nullable Object checked(@Nullable Object reply) {
        if (reply instanceof ErrorReply error) {
            throw error.toException();
        }
        return reply;
    }

    static List<?> list(@Nullable Object reply) {
        if (checked(reply) instanceof List<?> list) {
            return list;
        }
        throw new TapeKvException("the server's reply is not the list that Redis gives");
    }

    /** Of a flat list of names and values. */
    static Map<String, @Nullable Object> fields(@Nullable Object reply) {
        List<?> flat = list(reply);
        Map<String, @Nullable Object> fields = new HashMap<>();
        for (int i = 0; i + 1 < flat.size(); i += 2) {
            fields.put(text(flat.get(i)), flat.get(i + 1));
        }
        return fields;
    }

    static byte[] bytes(@Nullable Object value) {
        return checked(value) instanceof byte[] bytes
                ? bytes
                : String.valueOf(value).getBytes(UTF_8);
    }

    static String text(@Nullable Object reply) {
        return new String(bytes(reply), UTF_8);
    }

    static long number(@Nullable Object reply) {
        if (checked(reply) instanceof Long number) {
            return number;
        }
        throw new TapeKvException("the server's reply is not the number that Redis gives");
    }
}
