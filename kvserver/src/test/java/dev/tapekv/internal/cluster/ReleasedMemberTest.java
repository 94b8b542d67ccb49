package dev.tapekv.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RespClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A member's folder of each released format must start for ever. Its store is from before the last entries of its log,
 * so those are applied again, and must give the versions that they gave then. Never remake a fixture.
 */
class ReleasedMemberTest {
    private static final Path FORMAT_1 = Path.of("src/test/resources/stores/member-format-1");

    @Test
    void format1Starts(@TempDir Path parent) throws IOException {
        try (TestMember member = new TestMember(parent, "a")) {
            copy(FORMAT_1.resolve("folder"), member.folder);
            // Alone, a member never dials the address that its log has for it, so any free ports will do.
            Path file = member.folder.resolve("raft/member");
            Files.writeString(file, Files.readString(file).replaceFirst("member=.*", "member=" + member.address));
            Map<String, String> contents = member.start(member).contents();
            assertThat(contents).containsOnlyKeys("n", "typed", "lasting");
            assertThat(contents + "\n").isEqualTo(Files.readString(FORMAT_1.resolve("contents.txt")));
            assertThat(member.call("INCR", "n")).isEqualTo(4L);
            member.awaitLogged("the cluster is at feature level " + FeatureLevel.LATEST.number());
        }
    }

    /** Writes the fixture of the present format into a new folder. */
    public static void main(String[] arguments) throws IOException {
        Path fixture = Path.of(arguments[0]);
        try (TestMember member = new TestMember(Files.createTempDirectory("tapekv"), "a")) {
            TestMember.startAll(member);
            member.call("INCR", "n");
            member.close();
            copy(member.folder, fixture.resolve("folder"));
            try (RespClient client = member.restart().awaitServing().connect();
                    RawHttp http = new RawHttp(member.address.httpPort())) {
                client.call("SET", "lasting", "x", "EX", "30000000000");
                http.put("/kv/typed", "{}", "Content-Type: application/json");
                client.call("HELLO", "3");
                List.of("WATCH n", "MULTI", "INCR n", "INCR n", "EXEC")
                        .forEach(line -> client.call((Object[]) line.split(" ")));
            }
            Files.writeString(fixture.resolve("contents.txt"), member.contents() + "\n");
            member.close();
            try (Stream<Path> stale = Files.walk(fixture.resolve("folder/raft"))) {
                for (Path file : stale.filter(Files::isRegularFile).toList()) {
                    Files.delete(file);
                }
            }
            copy(member.folder.resolve("raft"), fixture.resolve("folder/raft"));
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (!file.getFileName().toString().matches("lock|zeros|index|ballast|in_use.lock")) {
                    Path target = to.resolve(from.relativize(file));
                    Files.createDirectories(target.getParent());
                    Files.copy(file, target);
                }
            }
        }
    }
}
