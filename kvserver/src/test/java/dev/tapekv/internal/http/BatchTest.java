package dev.tapekv.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.testing.RawHttp.Response;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BatchTest extends HttpFixture {
    private static final String PUT = "{'op':'put','key':'k','value':'v'}";

    @Test
    void eachOperationSeesThoseBeforeIt() {
        JsonNode results = batch("""
                {'op':'get','key':'k'},
                {'op':'put','key':'k','value_base64':'/wA=','content_type':'a/b','ttl':5},
                {'op':'get','key_base64':'aw=='},
                {'op':'put','key':'gone','value':'é'},
                {'op':'put','key':'gone','value':''},
                {'op':'delete','key':'gone'},
                {'op':'delete','key':'gone'}""").json().get("results");

        assertThat(results.findValuesAsText("status")).containsExactly("404", "201", "200", "201", "204", "204", "404");
        assertThat(results.at("/2/value_base64").asText()).isEqualTo("/wA=");
        assertThat(results.at("/2/expires_at").asLong()).isEqualTo(START_MILLIS + 5000);
        assertThat(http.get("/kv/k").headers())
                .containsEntry("ETag", results.at("/1/etag").asText())
                .containsEntry("Content-Type", "a/b");
        assertThat(batch("").text()).isEqualTo("{\"results\":[]}\n");
    }

    @Test
    void oneFailedConditionUndoesAll() {
        String tag = http.put("/kv/guard", "1").header("ETag").replace("\"", "\\\"");
        String guarded = PUT + ",{'op':'put','key':'guard','value':'2','if_match':'" + tag + "'}";
        Response refused = batch(guarded + ",{'op':'get','key':'guard','if_none_match':'*'}");
        assertThat(refused.problem()).startsWith("412 operations[2]");
        assertThat(refused.json().get("operation").asInt()).isEqualTo(2);
        assertThat(http.get("/kv/k").status()).isEqualTo(404);

        assertThat(batch(guarded).status()).isEqualTo(200);
        assertThat(http.get("/kv/guard").text()).isEqualTo("2");
    }

    @Test
    void expireKeepsTheValue() {
        http.put("/kv/k", "v", "Content-Type: a/b");
        batch("{'op':'expire','key':'k','expires_at':" + (START_MILLIS + 7) + "}");
        assertThat(http.get("/kv/k").header("Expires-At")).isEqualTo(String.valueOf(START_MILLIS + 7));
        batch("{'op':'expire','key':'k'}");
        clockMillis.addAndGet(1000);
        Response kept = http.get("/kv/k");
        assertThat(kept.text() + " " + kept.header("Content-Type")).isEqualTo("v a/b");
    }

    @Test
    void largeValuesGoBothWays() throws IOException {
        byte[] value = randomBytes(3_000_000);
        String encoded = Base64.getEncoder().encodeToString(value);
        Response response = batch("{'op':'put','key':'k','value_base64':'" + encoded + "'},{'op':'get','key':'k'}");
        assertThat(response.json().at("/results/1/value_base64").binaryValue()).isEqualTo(value);
    }

    @Test
    void aByteOrderMarkAndCrlfAreFine() {
        assertThat(http.post("/batch", "\ufeff{\r\n'operations':[" + PUT + "]}\r\n")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aBadOperationIsNamedAndNothingIsApplied() {
        Map.of(
                        "7",
                        "expected an object",
                        "{'key':'k'}",
                        "\"op\" is missing",
                        "{'op':'set','key':'k'}",
                        "not \"set\"",
                        "{'op':'put','key':'k'}",
                        "\"value\" or \"value_base64\" is missing",
                        "{'op':'get','key':'k','value':''}",
                        "only a put",
                        "{'op':'delete','key':'k','ttl':1}",
                        "only put and expire",
                        "{'op':'expire','key':'k','ttl':1,'expires_at':1}",
                        "not both",
                        "{'op':'get','key':'k','if_match':'*','if_none_match':'*'}",
                        "not both",
                        "{'op':'get','key':'k','ifMatch':'*'}",
                        "unknown field \"ifMatch\"",
                        "{'op':'get','key':" + "[".repeat(100_000),
                        "\"key\" must be a string")
                .forEach((operation, cause) -> assertThat(
                                batch(PUT + "," + operation).problem())
                        .startsWith("400 operations[1]: ")
                        .contains(cause));
        assertThat(http.get("/kv/k").status()).isEqualTo(404);
    }

    @Test
    void anExpiryThatIsNoNumberDoesNotPassForNone() {
        http.put("/kv/k?ttl=5", "v");
        for (String expiry : List.of("'expires_at':null", "'expires_at':NaN", "'expires_at':''", "'ttl':null")) {
            assertThat(batch("{'op':'expire','key':'k'," + expiry + "}").problem())
                    .as(expiry)
                    .startsWith("400");
        }
        assertThat(http.get("/kv/k").headers()).containsKey("Expires-At");
    }

    @Test
    void aBadBodyIsNamedAndNothingIsApplied() {
        String whole = "{'operations':[" + PUT + "]}";
        for (int length = 0; length < whole.length(); length++) {
            assertThat(http.post("/batch", whole.substring(0, length)).problem())
                    .startsWith("400");
        }
        assertThat(http.post("/batch", whole + whole).problem()).startsWith("400 the body must be");
        assertThat(http.post("/batch", "{\n'operations':[,").problem())
                .startsWith("400 the body is not JSON at line 2");
        assertThat(batch(PUT + ("," + PUT).repeat(10_000)).problem()).contains("413", "10000 operations");
        assertThat(batch(PUT + ",{'op':'get','key':'" + "k".repeat(65_537) + "'}")
                        .problem())
                .startsWith("413 operations[1]: key of 65537 bytes");
        assertThat(http.get("/kv/k").status()).isEqualTo(404);
    }

    @Test
    void theWorkOfABatchIsLimited() {
        http.call("PUT", "/kv/large", new byte[1 << 20]);
        String get = ",{'op':'get','key':'large'}";
        assertThat(batch(PUT + get.repeat(4097)).problem()).contains("413", "4 GiB");

        http.call("PUT", "/kv/large", new byte[64 << 10]); // A larger one is not read for a HEAD.
        List<Operation> operations = new ArrayList<>(List.of(Operation.put(new byte[] {'k'}, new byte[1])));
        operations.addAll(Collections.nCopies(65_537, Operation.of(Operation.Kind.HEAD, "large".getBytes(UTF_8))));
        assertThatThrownBy(server.actor().apply(operations)::join).hasMessageContaining("4 GiB");
        assertThat(http.get("/kv/k").status()).isEqualTo(404);
    }

    private Response batch(String operations) {
        return http.post("/batch", "{'operations':[" + operations + "]}");
    }
}
