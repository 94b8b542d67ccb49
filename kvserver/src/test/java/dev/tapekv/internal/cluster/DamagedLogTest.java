package dev.tapekv.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedLogTest {
    @Test
    void aTornTailIsCutOffAndOtherDamageIsReported(@TempDir Path folder) throws IOException {
        try (TestMember member = new TestMember(folder, "a")) {
            TestMember.startAll(member);
            member.call("SET", "first", "1");
            member.close();
            Files.write(openLogOf(member), Arrays.copyOf(new byte[] {100, 1, 2, 3}, 4096), StandardOpenOption.APPEND);

            assertThat(member.restart().awaitServing().call("GET", "first")).isEqualTo("1");
            assertThat(member.log).anyMatch(line -> line.contains("which was half written"));

            member.call("SET", "applied", "2");
            member.close();
            erase("applied", openLogOf(member));

            assertThat(member.restart().awaitServing().call("GET", "applied")).isEqualTo("2");

            member.call("SET", "earlier", "3");
            member.call("SET", "later", "4");
            member.close();
            erase("earlier", openLogOf(member));

            assertThat(member.restart().awaitFailure()).contains("log is damaged", "tapekv cluster remove a");
        }
    }

    private static void erase(String text, Path file) throws IOException {
        String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
        assertThat(bytes).contains(text);
        Files.writeString(file, bytes.replace(text, "\0".repeat(text.length())), StandardCharsets.ISO_8859_1);
    }

    private static Path openLogOf(TestMember member) throws IOException {
        try (Stream<Path> files = Files.walk(member.folder)) {
            return files.filter(file -> file.toString().contains("log_inprogress_"))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
