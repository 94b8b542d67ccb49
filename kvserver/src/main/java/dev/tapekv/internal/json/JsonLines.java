package dev.tapekv.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.tapekv.LimitExceededException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** Reads an export: one {@link JsonEntry} a line. It holds one entry at a time, and leaves the stream open. */
public final class JsonLines {
    private final JsonText lines;

    public JsonLines(InputStream in) throws IOException {
        lines = new JsonText(in);
    }

    /**
     * Null at the end. Blank lines are skipped.
     *
     * @throws InvalidEntryException naming the line
     */
    public @Nullable JsonEntry next() throws IOException {
        try {
            while (lines.advance()) {
                try (JsonParser json = Json.FACTORY.createParser(lines)) {
                    if (json.nextToken() != null) {
                        return readWholeLine(json);
                    }
                }
            }
            return null;
        } catch (CharacterCodingException e) {
            throw badLine("the text is not " + lines.charset()
                    + "; save the file as UTF-8, and give other bytes as key_base64 or value_base64");
        } catch (JsonEOFException e) {
            throw badLine("it ends in the middle of an entry; each entry must be on one line");
        } catch (StreamConstraintsException e) {
            throw badLine("a field is too long; a key is limited to 64 KiB, and a value to 64 MiB");
        } catch (JsonProcessingException e) {
            String column = e.getLocation() == null
                    ? ""
                    : " near column " + e.getLocation().getColumnNr();
            // Jackson goes on to advise its own settings, which are not the user's to change.
            throw badLine("not JSON" + column + ": "
                    + e.getOriginalMessage().replaceFirst("(: enable `| \\(not recognized as).*", ""));
        } catch (InvalidEntryException | LimitExceededException e) {
            throw badLine(String.valueOf(e.getMessage()));
        }
    }

    private static JsonEntry readWholeLine(JsonParser json) throws IOException {
        JsonEntry entry = JsonEntry.read(json);
        if (json.nextToken() != null) {
            throw new InvalidEntryException("more follows the entry; each needs a line of its own");
        }
        return entry;
    }

    private InvalidEntryException badLine(String why) {
        return new InvalidEntryException("line " + lines.number() + ": " + why);
    }
}
