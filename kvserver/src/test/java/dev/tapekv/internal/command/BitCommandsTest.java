package dev.tapekv.internal.command;

import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BitCommandsTest {
    @Test
    void bitsAreSetCountedFoundAndCombinedAcrossChunks(@TempDir Path data) {
        try (TestServer server = TestServer.start(data);
                RespClient client = server.connect()) {
            Conversation.check(client, """
                    SETBIT a 3 1 -> 0
                    SETBIT a 3 1 -> 1
                    SETBIT a 1000001 1 -> 0
                    SETBIT a 536870912 1 -> -ERR bit offset is not an integer or out of range
                    STRLEN a -> 125001
                    GETBIT a 1000001 -> 1
                    GETBIT a 2000001 -> 0
                    BITCOUNT a -> 2
                    BITCOUNT a 4 1000000 BIT -> 0
                    BITPOS a 1 1 -> 1000001
                    BITOP NOT b a -> 125001
                    BITCOUNT b -> 1000006
                    BITPOS b 0 4 -1 BIT -> 1000001
                    SETBIT c 3 1 -> 0
                    BITOP AND c a c -> 125001
                    BITCOUNT c -> 1
                    BITOP OR c none -> 0
                    EXISTS c -> 0
                    MSET x persistent y consistency -> +OK
                    LCS x y -> sisten
                    LCS x y IDX WITHMATCHLEN -> [matches, [[[3, 8], [3, 8], 6]], len, 6]""");
        }
    }

    @Test
    void fieldsWrapSaturateOrFail(@TempDir Path data) {
        try (TestServer server = TestServer.start(data);
                RespClient client = server.connect()) {
            Conversation.check(client, """
                    BITFIELD a GET u8 0 -> [0]
                    EXISTS a -> 0
                    BITFIELD a SET u8 #1 200 INCRBY u8 8 100 GET i4 10 -> [0, 44, -5]
                    BITFIELD a OVERFLOW SAT INCRBY i8 8 100 OVERFLOW FAIL INCRBY i8 8 1 SET u2 30 4 -> [127, null, null]
                    STRLEN a -> 4
                    BITFIELD low OVERFLOW SAT SET i5 0 -9223372036854775807 GET i5 0 -> [0, -16]
                    BITFIELD a SET i64 32765 -2 OVERFLOW SAT INCRBY i64 32765 -9223372036854775807 -> [0, -9223372036854775808]
                    BITFIELD_RO a GET u2 32765 GET u8 #1 -> [2, 127]
                    BITFIELD a SET u8 #1 1 GET u64 0 -> -ERR Invalid bitfield type...
                    BITFIELD_RO a SET u8 #1 1 -> -ERR BITFIELD_RO only supports the GET subcommand
                    BITFIELD_RO a GET u8 #1 -> [127]""");
        }
    }
}
