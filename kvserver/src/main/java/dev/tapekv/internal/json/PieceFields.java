package dev.tapekv.internal.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.json.Piece.Section;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and checks one {@link Piece}. */
final class PieceFields {
    private static final Pattern ID = Pattern.compile("\\d{1,20}-\\d{1,20}");
    private static final Pattern WHOLE = Pattern.compile("-1|\\d{1,19}");
    private static final Pattern SCORE = Pattern.compile("[-+]?(inf|(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?)");
    private static final String BASE64 = "_base64";

    private final EntryFields common = new EntryFields();
    private final List<List<byte[]>> rows = new ArrayList<>();
    private int database;
    private ValueType type = ValueType.STRING;
    private @Nullable Section section;
    private boolean continued;

    private PieceFields() {}

    /** Reads the object that starts at the parser's current token. */
    static Piece read(JsonParser json) throws IOException {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            throw new InvalidEntryException("expected an object such as {\"key\":\"…\",\"value\":\"…\"}");
        }
        PieceFields fields = new PieceFields();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            json.nextToken();
            fields.read(name, json);
        }
        return fields.toPiece();
    }

    private void read(String name, JsonParser json) throws IOException {
        Section named = Arrays.stream(Section.values())
                .filter(each -> name.startsWith(each.fieldName()) && name.matches(each.fieldName() + "(_base64)?"))
                .findAny()
                .orElse(null);
        if (named == null && !name.equals("db") && !name.equals("type") && !name.equals("continued")) {
            common.read(name, json);
        } else if (EntryFields.isUnset(json)) {
            return;
        } else if (named != null) {
            readRows(named, name, json);
        } else if (name.equals("db")) {
            boolean isZero = json.currentToken().isNumeric() && json.getDoubleValue() == 0;
            database = isZero ? 0 : (int) Json.readPositive(name, json, Spaces.DATABASES - 1);
        } else if (name.equals("type")) {
            String text = Json.readText(name, json);
            ValueType known = ValueType.named(text);
            if (known == null) {
                throw new InvalidEntryException("unknown type " + Json.quote(text));
            }
            type = known;
        } else if (json.currentToken().isBoolean()) {
            continued = json.getBooleanValue();
        } else {
            throw new InvalidEntryException("\"continued\" must be true or false");
        }
    }

    private void readRows(Section named, String name, JsonParser json) throws IOException {
        if (section != null || !json.isExpectedStartArrayToken()) {
            throw new InvalidEntryException(Json.quote(name) + " must be an array, and the entry's only one");
        }
        section = named;
        while (json.nextToken() != JsonToken.END_ARRAY) {
            List<byte[]> row = new ArrayList<>(2);
            if (json.isExpectedStartArrayToken()) {
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    row.add(readCell(name, json));
                }
            } else {
                row.add(readCell(name, json));
            }
            rows.add(row);
        }
    }

    private static byte[] readCell(String name, JsonParser json) throws IOException {
        byte[] cell = json.currentToken().isNumeric()
                ? json.getText().getBytes(ISO_8859_1)
                : name.endsWith(BASE64) ? Json.readBase64(name, json) : Json.readUtf8(name, json);
        Limits.checkValue(cell.length);
        return cell;
    }

    private Piece toPiece() throws InvalidEntryException {
        if (type == ValueType.STRING && section == null && !continued) {
            require(
                    database == 0 || common.mediaType().isEmpty(),
                    "only a key in database 0 can have a \"content_type\"");
            return Piece.ofString(database, common.key(), common.value(), common.expiresAtMillis(), common.mediaType());
        }
        require(type != ValueType.STRING, "a collection needs a \"type\": hash, list, set, zset or stream");
        if (section == null || common.hasContent() || (section != Section.ITEMS && type != ValueType.STREAM)) {
            throw new InvalidEntryException("a " + type.redisName() + " has \"items\", and no value or content type");
        }
        for (List<byte[]> row : rows) {
            check(section, row);
        }
        return new Piece(database, common.key(), type, section, rows, continued, common.expiresAtMillis(), "");
    }

    private void check(Section rowsAre, List<byte[]> row) throws InvalidEntryException {
        int size = row.size();
        switch (rowsAre) {
            case ITEMS -> checkItem(row);
            case IDS ->
                require(
                        size == 3 && is(ID, row, 0) && is(WHOLE, row, 1) && is(ID, row, 2),
                        "expected [last id, entries added, greatest id deleted]");
            case GROUPS ->
                require(size == 3 && is(ID, row, 1) && is(WHOLE, row, 2), "expected [group, last id, entries read]");
            case CONSUMERS -> require(size == 2, "expected [group, consumer]");
            case PENDING ->
                require(
                        size == 5 && is(ID, row, 2) && is(WHOLE, row, 3) && is(WHOLE, row, 4),
                        "expected [group, consumer, id, time, deliveries]");
        }
    }

    private void checkItem(List<byte[]> row) throws InvalidEntryException {
        int size = row.size();
        switch (type) {
            case HASH -> require(size == 2, "an item of a hash is [field, value]");
            case SORTED_SET -> require(size == 2 && is(SCORE, row, 1), "an item of a zset is [member, score]");
            case STREAM ->
                require(size >= 3 && size % 2 == 1 && is(ID, row, 0), "an item of a stream is [id, field, value, …]");
            default -> require(size == 1, "an item of a " + type.redisName() + " is a string");
        }
    }

    private static boolean is(Pattern form, List<byte[]> row, int index) {
        return form.matcher(new String(row.get(index), ISO_8859_1)).matches();
    }

    private static void require(boolean holds, String otherwise) throws InvalidEntryException {
        if (!holds) {
            throw new InvalidEntryException(otherwise);
        }
    }
}
