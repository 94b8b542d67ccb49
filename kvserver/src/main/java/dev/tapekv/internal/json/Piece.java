package dev.tapekv.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.internal.store.format.ValueType;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/**
 * A line of an export: a key of any type in any database, or as much of a large collection as is moved at a time.
 *
 * @param rows for a string, one row with its value
 * @param continued whether it adds to the pieces before it, and does not replace the key
 * @param expiresAtMillis 0 for never; only a key's last piece has it
 * @param mediaType empty for none
 */
@SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
public record Piece(
        int database,
        byte[] key,
        ValueType type,
        Section section,
        List<List<byte[]>> rows,
        boolean continued,
        long expiresAtMillis,
        String mediaType) {
    /** What the rows are. Only a stream has more than items. */
    public enum Section {
        /** An element; a field and its value; a member and its score; or an id with fields and values. */
        ITEMS,
        /** The last id, how many entries were ever added, and the greatest id that was deleted. */
        IDS,
        /** A name, the last id delivered, and how many entries were read, or -1. */
        GROUPS,
        /** A group and a consumer. */
        CONSUMERS,
        /** A group, a consumer, an id, when that was delivered, and how often. */
        PENDING;

        String fieldName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Piece ofString(int database, byte[] key, byte[] value, long expiresAtMillis, String mediaType) {
        return new Piece(
                database,
                key,
                ValueType.STRING,
                Section.ITEMS,
                List.of(List.of(value)),
                false,
                expiresAtMillis,
                mediaType);
    }

    /** Of a string. */
    public byte[] value() {
        return rows.get(0).get(0);
    }

    public void write(JsonGenerator json) throws IOException {
        json.writeStartObject();
        Json.writeBytesField(json, "key", key);
        if (database != 0) {
            json.writeNumberField("db", database);
        }
        if (type == ValueType.STRING) {
            Json.writeBytesField(json, "value", value());
        } else {
            json.writeStringField("type", type.redisName());
            if (continued) {
                json.writeBooleanField("continued", true);
            }
            writeRows(json);
        }
        Json.writeAttributes(json, expiresAtMillis, mediaType);
        json.writeEndObject();
    }

    private void writeRows(JsonGenerator json) throws IOException {
        boolean isText = rows.stream().flatMap(List::stream).allMatch(Json::isUtf8);
        json.writeArrayFieldStart(section.fieldName() + (isText ? "" : "_base64"));
        for (List<byte[]> row : rows) {
            if (row.size() > 1) {
                json.writeStartArray();
            }
            for (byte[] cell : row) {
                if (isText) {
                    json.writeUTF8String(cell, 0, cell.length);
                } else {
                    json.writeBinary(cell);
                }
            }
            if (row.size() > 1) {
                json.writeEndArray();
            }
        }
        json.writeEndArray();
    }
}
