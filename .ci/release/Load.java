import dev.tapekv.KeyValueStore;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.ProcedureException;
import dev.tapekv.StoreUnavailableException;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Writes of every kind whose meaning members must agree on, and a record of those that were acknowledged. */
final class Load {
    private static final String[] JSON = {"Content-Type", "application/json"};

    private final KeyValueStore client;
    private final AtomicInteger rounds = new AtomicInteger();
    /** Each round has keys of its own, so a request in doubt leaves the others' outcomes certain. */
    private final Map<String, Optional<String>> acknowledged = new ConcurrentHashMap<>();

    private final AtomicLong transactionsSent = new AtomicLong();
    private final AtomicLong transactionsAcknowledged = new AtomicLong();

    /** @param client the release's, with the addresses of all members */
    Load(KeyValueStore client) {
        this.client = client;
    }

    /** One of each write. Returns false if a restart cut it short. */
    boolean round(Member member, boolean isUpgraded) throws InterruptedException {
        String prefix = "r" + rounds.incrementAndGet();
        try {
            useClient(prefix);
            useExpiries(member, prefix);
            useTransactions(member, prefix);
            useLargeValues(member, prefix);
            // The release has a fault here: the other members recopy the store after such a call to one of its own.
            if (isUpgraded) {
                expect(422, member.http("POST", "/procedures/fail?arg=" + prefix + "-undone", ""));
                expect(422, member.http("POST", "/procedures/fail", ""));
            }
            return true;
        } catch (IOException | StoreUnavailableException | OutcomeUnknownException restarting) {
            return false;
        }
    }

    /** Call once the rounds have ended. */
    void checkAcknowledged(KeyValueStore store, String id) {
        List<String> keys = List.copyOf(acknowledged.keySet());
        List<byte[]> values = store.getAll(keys.stream().map(Checks::bytes).toList());
        for (int index = 0; index < keys.size(); index++) {
            String key = keys.get(index);
            Checks.expect(acknowledged.get(key).orElse(null), Checks.text(values.get(index)), key + " on " + id);
        }
        String left = Checks.text(store.get(Checks.bytes("left")));
        Checks.expect(left, Checks.text(store.get(Checks.bytes("right"))), "the second counter on " + id);
        long count = Long.parseLong(left);
        Checks.expect(
                true,
                count >= transactionsAcknowledged.get() && count <= transactionsSent.get(),
                id + " applied " + count + " transactions, of " + transactionsSent + " sent and "
                        + transactionsAcknowledged + " acknowledged");
    }

    int acknowledgedKeys() {
        return acknowledged.size();
    }

    private void useClient(String prefix) {
        byte[] key = Checks.bytes(prefix + "-java");
        byte[] undone = Checks.bytes(prefix + "-undone");
        client.batch().requireAbsent(key).put(key, Checks.bytes(prefix)).commit();
        acknowledged.put(prefix + "-java", Optional.of(prefix));
        acknowledged.put(prefix + "-undone", Optional.empty());
        client.persist(key);
        Checks.expect(false, client.batch().put(undone, key).requireAbsent(key).commit().applied(), "a refused batch");
        client.call("first", Checks.bytes(prefix + "-first"), Checks.bytes("r"));
        try {
            client.call("fail", undone);
            throw new AssertionError("a procedure that throws succeeded");
        } catch (ProcedureException expected) {
            // Its write is checked at the end.
        }
    }

    private void useExpiries(Member member, String prefix) throws IOException, InterruptedException {
        String operations = """
                {"operations":[
                  {"op":"put","key":"@-plain","value":"@"}, {"op":"expire","key":"@-plain"},
                  {"op":"put","key":"@-persisted","value":"@","ttl":600}, {"op":"expire","key":"@-persisted"},
                  {"op":"put","key":"@-expired","value":"@"}, {"op":"expire","key":"@-expired","expires_at":1000},
                  {"op":"put","key":"@-dead","value":"@","expires_at":1000},
                  {"op":"put","key":"@-replaced","value":"@"}]}""";
        expect(200, member.http("POST", "/batch", operations.replace("@", prefix), JSON));
        acknowledged.put(prefix + "-plain", Optional.of(prefix));
        acknowledged.put(prefix + "-persisted", Optional.of(prefix));
        acknowledged.put(prefix + "-expired", Optional.empty());
        acknowledged.put(prefix + "-dead", Optional.empty());
        expect(204, member.http("PUT", "/kv/" + prefix + "-replaced", "late", "Expires-At", "1000"));
        acknowledged.put(prefix + "-replaced", Optional.empty());
    }

    private void useTransactions(Member member, String prefix) throws IOException {
        transactionsSent.incrementAndGet();
        List<String> replies = member.resp(
                "MULTI",
                "INCR left",
                "FCALL fail 0 " + prefix + "-undone",
                "PERSIST left",
                "SET " + prefix + "-past v PXAT 1000",
                "APPEND " + prefix + "-once x",
                "INCR right",
                "EXEC");
        Checks.expect(true, replies.contains("*6"), "EXEC runs, in " + replies);
        transactionsAcknowledged.incrementAndGet();
        acknowledged.put(prefix + "-past", Optional.empty());
        acknowledged.put(prefix + "-once", Optional.of("x"));
    }

    /** Today's code keeps them in chunks, and must give out the same versions all the same. */
    private void useLargeValues(Member member, String prefix) throws IOException {
        String commands = "SETRANGE @ 70000 a,APPEND @ b,EXPIRE @ 600,COPY @ @-copy,RENAME @-copy @,SETRANGE @ 0 c,"
                + "PERSIST @,COPY @ large REPLACE,STRLEN @,DEL @";
        List<String> replies = member.resp(commands.replace("@", prefix + "-large").split(","));
        Checks.expect(":70001 :70002 :1 :1 +OK :70002 :1 :1 :70002 :1", String.join(" ", replies), "a large value");
    }

    static boolean persistKeepsEtag(Member member) throws IOException, InterruptedException {
        String before = member.http("PUT", "/kv/etag", "v").headers().firstValue("ETag").orElseThrow();
        expect(200, member.http("POST", "/batch", "{\"operations\":[{\"op\":\"expire\",\"key\":\"etag\"}]}", JSON));
        return member.http("GET", "/kv/etag", "").headers().firstValue("ETag").orElseThrow().equals(before);
    }

    private static void expect(int status, HttpResponse<String> response) {
        Checks.expect(status, response.statusCode(), response.request() + " " + response.body());
    }
}
