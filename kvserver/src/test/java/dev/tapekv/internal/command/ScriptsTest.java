package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.script.ScriptLimits;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is TapeKV's own about scripts. What they share with Valkey's is compared in {@code .ci/differential}. */
class ScriptsTest {
    private static final String WRITE = "redis.call('set', 'k', 'v') redis.call('publish', 'news', 'undone') ";

    private static TestServer server;
    private static TestServer hasty;
    private static RespClient client;

    @BeforeAll
    static void start(@TempDir Path data) {
        server = start(data.resolve("patient"), new ScriptLimits(60_000, 16 << 20));
        hasty = start(data.resolve("hasty"), new ScriptLimits(50, 256 << 20));
        client = server.connect();
    }

    private static TestServer start(Path data, ScriptLimits limits) {
        return TestServer.start(data, new StoreOptions(), TestServer.tcpOnly().scripts(limits));
    }

    @AfterAll
    static void stop() {
        client.close();
        server.close();
        hasty.close();
    }

    @BeforeEach
    void empty() {
        client.call("FLUSHALL");
    }

    private static Object eval(String script) {
        return client.call("EVAL", script, 0);
    }

    @Test
    void scriptsAreOffUnlessAskedFor(@TempDir Path data) {
        try (TestServer plain = TestServer.start(data);
                RespClient refused = plain.connect()) {
            for (String command : List.of("EVAL", "EVALSHA", "EVAL_RO", "EVALSHA_RO", "SCRIPT")) {
                assertThat(refused.text(command, "load", 0)).startsWith("-ERR").contains("--scripts");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 128, 129, 20_000, 600_000})
    void everyByteSurvivesArgumentsCommandsAndReplies(int length) {
        byte[] value = new byte[length];
        new Random(length).nextBytes(value);
        String script = "redis.call('set', KEYS[1], ARGV[1]) return redis.call('get', KEYS[1])";
        assertThat(client.bulk("EVAL", script, 1, "k\0\377", value)).isEqualTo(value);
        assertThat(client.bulk("GET", "k\0\377")).isEqualTo(value);
    }

    @Test
    void anErrorKeepsEarlierWritesAndNamesItsLine() {
        assertThat((String) eval("redis.call('set', 'k', 'v')\nredis.call('incr', 'k')"))
                .matches("-ERR value is not an integer or out of range script: \\w{40}, on @user_script:2\\.");
        assertThat(client.call("GET", "k")).isEqualTo("v");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "while true do end",
                "while true do pcall(function() while true do end end) end",
                "local function spin() while true do end end while true do xpcall(spin, spin) end",
                "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
                "while true do redis.pcall('get', 'k') end",
                "local function deeper() while true do pcall(deeper) end end deeper()",
                "local t = {} for i = 1, 60 do t = {t, t} end return t"
            })
    void anEndlessScriptIsStoppedAndLeavesNothing(String loop) {
        assertUndone(hasty, WRITE + loop, "-LIMIT the script ran for more than 50 ms");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local s = 'x' while true do pcall(function() s = s .. s end) end",
                "local t, s = {}, ('x'):rep(1e4) for i = 1, 1e9 do t[i] = s .. i end",
                "pcall(string.rep, 'x', 2e9) return 1",
                "local t, s = {}, ('x'):rep(1e6) for i = 1, 1000 do t[i] = s end return #table.concat(t)",
                "local t = {} for i = 1, 1e9 do t[i] = redis.pcall('echo', ('x'):rep(1e5) .. i) end"
            })
    void aGreedyScriptIsStoppedAndLeavesNothing(String greed) {
        assertUndone(server, WRITE + greed, "-LIMIT the script took more than 16 MiB");
        assertThat(eval("return #('x'):rep(4e6)")).isEqualTo(4_000_000L);
    }

    private static void assertUndone(TestServer limited, String script, String error) {
        try (RespClient caller = limited.connect();
                RespClient subscriber = limited.connect()) {
            subscriber.call("SUBSCRIBE", "news");
            assertThat(caller.text("EVAL", script, 0)).startsWith(error);
            assertThat(caller.call("GET", "k")).isNull();
            caller.call("PUBLISH", "news", "later");
            assertThat(subscriber.read()).isEqualTo(List.of("message", "news", "later"));
        }
    }

    @Test
    void aStoppedScriptUndoesItsTransaction() {
        try (RespClient caller = hasty.connect()) {
            caller.call("MULTI");
            caller.call("SET", "k", "v");
            caller.call("EVAL", "while true do end", 0);
            assertThat(caller.text("EXEC")).startsWith("-EXECABORT").contains("--script-time");
            assertThat(caller.call("GET", "k")).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "java",
                "io",
                "debug",
                "package",
                "require",
                "dofile",
                "loadfile",
                "getfenv",
                "setfenv",
                "newproxy",
                "print",
                "__jthrowable__",
                "os.execute",
                "os.getenv",
                "string.dump",
                "('').dump",
                "getmetatable('')",
                "getmetatable(_G)",
                "loadstring('\\27LuaQ')",
                "loadstring('return java')()"
            })
    void nothingLeadsOutOfTheSandbox(String expression) {
        assertThat(eval("local ok, found = pcall(function() return " + expression + " end) return ok and found and 1"))
                .isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x = 1",
                "redis.call = nil",
                "rawset(_G, 'x', 1)",
                "rawset(string, 'len', 1)",
                "table.insert(math, 1)"
            })
    void noScriptChangesWhatTheNextOneSees(String change) {
        assertThat((String) eval(change)).startsWith("-ERR user_script:1: Attempt to modify a readonly table");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local function f() redis.call('echo', ('x'):rep(200)) f() end f()",
                "local function f() return (('x'):gsub('.', f)) end f()",
                "return ('a'):rep(1e5):find(('a?'):rep(1e5))",
                "return unpack({}, -2^31, 2^31 - 1)",
                "local t = {} t[1] = t return t",
                "return cjson.decode(('['):rep(1e5))"
            })
    void endlessNestingIsAnErrorAndNoCrash(String script) {
        assertThat((String) eval(script)).matches("-(ERR|LIMIT) .*(overflow|nest|complex|too many).*");
    }

    @Test
    void aScriptThatMustWaitForOrderRunsOnceAllTheSame() {
        eval("for i = 1, 30000 do redis.call('set', 'key' .. i, '') end");
        assertThat(eval("return {redis.call('incr', 'runs'), select(2, pcall(redis.call, 'keys', 'key29999*'))}"))
                .isEqualTo(List.of(1L, List.of("key29999")));
    }

    @Test
    void compiledScriptsDoNotUseUpTheMemoryOfLaterOnes() {
        for (int i = 0; i < 40; i++) {
            assertThat(eval("return #'" + "x".repeat(500_000 + i) + "'")).isEqualTo(500_000L + i);
        }
        assertThat((Long) eval("collectgarbage() return collectgarbage('count')"))
                .isLessThan(4 << 10);
    }

    @Test
    void selectEndsWithTheScript() {
        assertThat(eval("redis.call('select', 3) return redis.call('set', 'k', 'v')"))
                .isEqualTo("+OK");
        Conversation.check(client, """
                GET k -> null
                SELECT 3 -> +OK
                EVAL return(redis.call('get','k')) 0 -> v
                SELECT 0 -> +OK""");
    }

    @Test
    void scriptsThatAreMadeUpForEachCallDoNotPushOutALoadedOne() {
        String loaded = client.text("SCRIPT", "LOAD", "return 'loaded'");
        String first = "return 'first'";
        eval(first);
        for (int i = 0; i < 20; i++) {
            assertThat(eval("return #'" + "x".repeat(500_000 + i) + "'")).isEqualTo(500_000L + i);
        }
        Object firstSha = client.call("EVAL", "return redis.sha1hex(ARGV[1])", 0, first);
        assertThat(client.call("SCRIPT", "EXISTS", loaded, firstSha)).isEqualTo(Arrays.asList(1L, 0L));
        assertThat(client.call("EVALSHA", loaded, 0)).isEqualTo("loaded");
    }
}
