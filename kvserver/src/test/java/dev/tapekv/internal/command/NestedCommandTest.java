package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A command can run another, and take its reply as calls in place of bytes. */
class NestedCommandTest {
    @Test
    void theOuterCommandGetsTheInnerReply(@TempDir Path data) {
        try (TestServer server = TestServer.start(
                        data,
                        new StoreOptions(),
                        TestServer.tcpOnly(),
                        table -> table.add(
                                "describe", -2, Command.Access.WRITE, Command.Keys.NONE, NestedCommandTest::describe));
                RespClient client = server.connect()) {
            Conversation.check(client, """
                    DESCRIBE SET k text -> [ok]
                    DESCRIBE MGET k absent -> [array 2, value text, nil]
                    DESCRIBE APPEND k s -> [integer 5]
                    DESCRIBE INCR k -> [error ERR value is not an integer or out of range]
                    GET k -> texts""");
            assertThat(client.text("DESCRIBE", "TAPE.BACKUP")).contains("not allowed inside a transaction");
        }
    }

    private static void describe(CommandContext call) {
        List<String> calls = new ArrayList<>();
        Reply recorder = (Reply) Proxy.newProxyInstance(
                Reply.class.getClassLoader(), new Class<?>[] {Reply.class}, (proxy, method, arguments) -> {
                    switch (method.getName()) {
                        case "position" -> {
                            return (long) calls.size();
                        }
                        case "checksValues" -> {
                            return false;
                        }
                        case "truncate" ->
                            calls.subList((int) (long) arguments[0], calls.size())
                                    .clear();
                        case "value" -> calls.add("value " + ((Entry) arguments[0]).value());
                        default -> calls.add(method.getName() + (arguments == null ? "" : " " + arguments[0]));
                    }
                    return null;
                });
        Request inner = call.request().part(1, call.count() - 1);
        call.runNested(call.server().commands().resolve(inner), inner, recorder);
        call.reply().bulk(calls.toString());
    }
}
