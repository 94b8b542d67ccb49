package dev.tapekv.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangeoverTest {
    private static final String REFUSAL = "needs feature level 2, and the cluster stays at 1 until every member";

    /** The commands of the first release that can be part of an entry. Never add to it. */
    private static final List<String> RELEASED_COMMANDS = List.of("""
            append command config copy dbsize decr decrby del delifeq echo exec exists expire expireat
            expiretime flushall flushdb get getdel getex getrange getset incr incrby incrbyfloat info keys mget
            mset msetnx persist pexpire pexpireat pexpiretime ping psetex pttl randomkey rename renamenx scan
            select set setex setnx setrange strlen substr tape.apply tape.read tape.scan time touch ttl type
            unlink unwatch watch""".split("\\s+"));

    private final List<Command> declared = new ArrayList<>();
    private TestMember a;
    private TestMember b;
    private TestMember c;

    @BeforeEach
    void name(@TempDir Path folder) {
        a = new TestMember(folder, "a");
        b = new TestMember(folder, "b");
        c = new TestMember(folder, "c");
        List.of(a, b, c).forEach(member -> member.moreCommands = this::addCommands);
    }

    private void addCommands(CommandTable table) {
        declared.addAll(table.all());
        table.add(
                FeatureLevel.EFFECTS,
                "new.read",
                1,
                Access.READ,
                Keys.NONE,
                call -> call.reply().ok());
        table.add(
                FeatureLevel.EFFECTS,
                "new.write",
                1,
                Access.WRITE,
                Keys.NONE,
                call -> call.reply().ok());
        table.add("corrected", 2, Access.WRITE, Keys.FIRST, call -> {
            call.writer()
                    .put(call.arg(1), Slice.of(FeatureLevel.of(call.writer()).name()));
            call.reply().ok();
        });
    }

    @AfterEach
    void stop() {
        TestMember.stopAll(a, b, c);
    }

    @Test
    void newWritesWaitUntilEveryMemberKnowsThem() {
        c.knownLevel = FeatureLevel.INITIAL;
        TestMember.startAll(a, b, c);

        assertThat(a.call("CORRECTED", "before")).isEqualTo("+OK");
        assertThat(a.call("NEW.READ")).isEqualTo("+OK");
        assertThat((String) a.call("NEW.WRITE")).startsWith("-ERR new.write " + REFUSAL);
        try (RespClient client = b.connect()) {
            client.call("MULTI");
            assertThat((String) client.call("NEW.READ")).contains(REFUSAL);
            assertThat((String) client.call("EXEC")).startsWith("-EXECABORT");
        }
        assertThat((String) a.call("TAPE.CLUSTER", "STATUS")).containsPattern("\na .* 1/2 .*\nb .* 1/2 .*\nc .* 1/1 ");

        c.close();
        assertThat(a.awaitServing().call("CORRECTED", "meanwhile")).isEqualTo("+OK");
        c.knownLevel = FeatureLevel.LATEST;
        c.restart();
        Eventually.holds("the cluster changes over", () -> a.call("NEW.WRITE").equals("+OK"));
        assertThat(a.call("CORRECTED", "after")).isEqualTo("+OK");

        assertThat(c.awaitServing().call("MGET", "before", "meanwhile", "after"))
                .isEqualTo(List.of("INITIAL", "INITIAL", FeatureLevel.LATEST.name()));
        assertThat(c.contents()).isEqualTo(a.contents());
        Eventually.holds("its status says so", () -> c.metric("cluster_feature_level") == FeatureLevel.LATEST.number());
    }

    @Test
    @Tag("waits")
    void aNewClusterHasEveryFeatureAtOnceAndAddsNoOlderMember() {
        TestMember.startAll(a);
        assertThat(a.call("NEW.WRITE")).isEqualTo("+OK");
        assertThat(declared)
                .as("a command that the first release lacks must name its level")
                .filteredOn(command -> command.usesStore() || command.has(Command.Trait.QUEUEABLE))
                .filteredOn(command -> command.since() == FeatureLevel.INITIAL)
                .extracting(Command::name)
                .containsExactlyInAnyOrderElementsOf(RELEASED_COMMANDS);

        b.knownLevel = FeatureLevel.INITIAL;
        b.start(a, b);
        assertThat((String) a.call("TAPE.CLUSTER", "ADD", b.address.toString()))
                .contains("b knows feature level 1", "upgrade it first");

        b.knownLevel = FeatureLevel.LATEST;
        b.restart();
        assertThat(a.call("TAPE.CLUSTER", "ADD", b.address.toString())).isEqualTo("+OK");
        assertThat(b.awaitServing().call("NEW.WRITE")).isEqualTo("+OK");
    }
}
