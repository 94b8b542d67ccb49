package dev.tapekv.internal.cli.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.json.Json;
import java.util.HexFormat;

/** A key for people to read: on one line, and with nothing in it that a terminal would obey. */
public final class KeyText {
    private KeyText() {}

    /** Whether the key is UTF-8 without control characters. */
    public static boolean isPlain(byte[] key) {
        return Json.isUtf8(key) && new String(key, UTF_8).chars().noneMatch(Character::isISOControl);
    }

    /** In double quotes, with {@code \xNN} for each byte that is not text. */
    public static String quote(byte[] key) {
        boolean plain = isPlain(key);
        StringBuilder text = new StringBuilder("\"");
        new String(key, plain ? UTF_8 : ISO_8859_1).chars().forEach(character -> {
            if (character == '"' || character == '\\') {
                text.append('\\').append((char) character);
            } else if (plain || (character >= ' ' && character <= '~')) {
                text.append((char) character);
            } else {
                text.append("\\x").append(HexFormat.of().toHexDigits((byte) character));
            }
        });
        return text.append('"').toString();
    }
}
