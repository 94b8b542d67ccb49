package dev.tapekv.internal.http.routes;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Operation.Kind;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.json.EntryFields;
import dev.tapekv.internal.json.InvalidEntryException;
import dev.tapekv.internal.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the body of {@code POST /batch}. It follows the expected shape token by token, so nesting costs nothing. */
final class BatchRequest {
    static final int MAX_OPERATIONS = 10_000;

    private final EntryFields entry = new EntryFields();
    private @Nullable Kind kind;
    private long ttlSeconds;
    private Condition condition = Condition.NONE;

    private BatchRequest() {}

    static List<Operation> parse(byte[] body) {
        try (JsonParser json = Json.FACTORY.createParser(body)) {
            expect(json.nextToken() == JsonToken.START_OBJECT && "operations".equals(json.nextFieldName()));
            expect(json.nextToken() == JsonToken.START_ARRAY);
            List<Operation> operations = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                if (operations.size() == MAX_OPERATIONS) {
                    throw new Problem(413, "the batch is past the limit of " + MAX_OPERATIONS + " operations");
                }
                operations.add(readOperation(json, operations.size()));
            }
            expect(json.nextToken() == JsonToken.END_OBJECT && json.nextToken() == null);
            return operations;
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            throw new Problem(400, "the body is not JSON" + where + ": " + e.getOriginalMessage());
        } catch (IOException e) {
            throw new Problem(400, "the body is not JSON: " + e.getMessage());
        }
    }

    private static void expect(boolean asExpected) {
        if (!asExpected) {
            throw new Problem(400, "the body must be {\"operations\":[…]}, and nothing else");
        }
    }

    private static Operation readOperation(JsonParser json, int index) throws IOException {
        try {
            if (json.currentToken() != JsonToken.START_OBJECT) {
                throw new InvalidEntryException("expected an object such as {\"op\":\"get\",\"key\":\"…\"}");
            }
            BatchRequest fields = new BatchRequest();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                fields.read(name, json);
            }
            return fields.toOperation();
        } catch (InvalidEntryException e) {
            throw new Problem(400, String.valueOf(e.getMessage())).inOperation(index);
        } catch (LimitExceededException e) {
            throw Problem.of(e).inOperation(index);
        }
    }

    private void read(String name, JsonParser json) throws IOException {
        // An import takes null or an empty string for none. Here it is more likely a failed calculation, which must not
        // remove an expiry.
        if (json.hasToken(JsonToken.VALUE_NULL)) {
            throw new InvalidEntryException(Json.quote(name) + " must not be null");
        }
        if (name.equals("expires_at") && json.hasToken(JsonToken.VALUE_STRING)) {
            throw new InvalidEntryException("\"expires_at\" must be a whole number, not a string");
        }
        switch (name) {
            case "op" -> kind = kindOf(Json.readText(name, json));
            case "ttl" -> ttlSeconds = Json.readPositive(name, json, KeyRoutes.MAX_TTL_SECONDS);
            case "if_match" -> require(EntityTags.ifMatch(Json.readText(name, json)));
            case "if_none_match" -> require(EntityTags.ifNoneMatch(Json.readText(name, json)));
            default -> entry.read(name, json);
        }
    }

    private static Kind kindOf(String op) throws InvalidEntryException {
        return switch (op) {
            case "get" -> Kind.GET;
            case "put" -> Kind.PUT;
            case "delete" -> Kind.DELETE;
            case "expire" -> Kind.EXPIRE;
            default ->
                throw new InvalidEntryException("\"op\" must be get, put, delete or expire, not " + Json.quote(op));
        };
    }

    private void require(Condition required) throws InvalidEntryException {
        if (!condition.equals(Condition.NONE)) {
            throw new InvalidEntryException("give \"if_match\" or \"if_none_match\", not both");
        }
        condition = required;
    }

    private Operation toOperation() throws InvalidEntryException {
        if (kind == null) {
            throw new InvalidEntryException("\"op\" is missing");
        }
        if (kind != Kind.PUT && entry.hasContent()) {
            throw new InvalidEntryException("only a put takes a value or a \"content_type\"");
        }
        Operation operation = kind == Kind.PUT
                ? Operation.put(entry.key(), entry.value()).withMediaType(entry.mediaType())
                : Operation.of(kind, entry.key());
        return withExpiry(operation).onlyIf(condition);
    }

    private Operation withExpiry(Operation operation) throws InvalidEntryException {
        long expiresAtMillis = entry.expiresAtMillis();
        if (ttlSeconds == 0 && expiresAtMillis == 0) {
            return operation;
        }
        if (kind != Kind.PUT && kind != Kind.EXPIRE) {
            throw new InvalidEntryException("only put and expire take \"ttl\" or \"expires_at\"");
        }
        if (ttlSeconds != 0 && expiresAtMillis != 0) {
            throw new InvalidEntryException("give \"ttl\" or \"expires_at\", not both");
        }
        return ttlSeconds == 0
                ? operation.withExpiryAt(expiresAtMillis)
                : operation.withTtl(TimeUnit.SECONDS.toMillis(ttlSeconds));
    }
}
