package dev.tapekv.internal.command;

import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatabasesTest {
    @TempDir
    Path data;

    private void check(String transcript) {
        try (TestServer server = TestServer.start(data);
                RespClient client = server.connect()) {
            Conversation.check(client, transcript);
        }
    }

    @Test
    void databasesAreApartAndOutliveARestart() {
        check("""
                SET k zero -> +OK
                SELECT 16 -> -ERR DB index is out of range
                SELECT 15 -> +OK
                GET k -> null
                SET k fifteen -> +OK
                SET kept 1 EX 1000 -> +OK
                KEYS ke* -> [kept]
                SCAN 0 MATCH ke* TYPE string -> [0, [kept]]
                SCAN 0 TYPE hash -> [0, []]
                MOVE k 0 -> 0
                MOVE k 15 -> -ERR source and destination objects are the same
                MOVE kept 3 -> 1
                COPY k k DB 4 -> 1
                RANDOMKEY -> k
                FLUSHDB -> +OK
                DBSIZE -> 0
                RESET -> +RESET
                GET k -> zero""");
        check("""
                KEYS * -> [k]
                FLUSHDB -> +OK
                SELECT 15 -> +OK
                DBSIZE -> 0
                SELECT 3 -> +OK
                PERSIST kept -> 1
                SELECT 4 -> +OK
                GET k -> fifteen
                FLUSHALL -> +OK
                SELECT 3 -> +OK
                DBSIZE -> 0""");
    }

    @Test
    void aTransactionSelectsAndWatchesAcrossDatabases() {
        check("""
                WATCH k -> +OK
                SELECT 1 -> +OK
                SET k one -> +OK
                MULTI -> +OK
                SELECT 2 -> +QUEUED
                SET k two -> +QUEUED
                EXEC -> [+OK, +OK]
                WATCH k -> +OK
                SELECT 1 -> +OK
                WATCH k -> +OK
                SET k changed -> +OK
                MULTI -> +OK
                EXEC -> null""");
    }
}
