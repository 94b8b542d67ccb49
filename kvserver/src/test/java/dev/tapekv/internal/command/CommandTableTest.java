package dev.tapekv.internal.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.server.StandardCommands;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommandTableTest {
    private final CommandTable table = StandardCommands.table();

    @Test
    void findsEveryNameInEitherCaseAndNothingThatIsMerelyLikeIt() {
        for (Command command : table.all()) {
            String name = command.name();
            assertThat(find(name)).isSameAs(command);
            assertThat(find(command.upperCaseName())).isSameAs(command);
            String stem = name.substring(0, name.length() - 1);
            for (String similar : List.of(name + "\0", "\0" + name, stem + "\0", stem + "é", name + "-".repeat(256))) {
                assertThat(find(similar)).as(similar).isNull();
            }
        }
        assertThat(find("")).isNull();
    }

    private Command find(String name) {
        return table.find(Request.of(List.of(name.getBytes(ISO_8859_1))), 0);
    }
}
