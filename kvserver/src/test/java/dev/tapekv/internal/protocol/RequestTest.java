package dev.tapekv.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RequestTest {
    @Test
    void aPrefixIgnoresTheCaseOfLettersAndWhatFollowsTheArgument() {
        for (int one = 0; one < 256; one++) {
            for (int other = 0; other < 256; other++) {
                long alone = Request.of(List.of(new byte[] {'g', (byte) one})).lowerCasePrefix(0);
                long followed = Request.of(List.of(new byte[] {'G', (byte) other}, new byte[] {1, 2, 3, 4, 5, 6, 7}))
                        .lowerCasePrefix(0);
                assertThat(alone == followed)
                        .isEqualTo(Request.lowerCase((byte) one) == Request.lowerCase((byte) other));
            }
        }
    }
}
