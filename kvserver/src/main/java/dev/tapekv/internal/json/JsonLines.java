package dev.tapekv.internal.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tapekv.LimitExceededException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads an export, or what other tools make of one: {@link Piece} objects that each start a line, or arrays of them.
 * It holds one entry at a time, and leaves the stream open.
 */
public final class JsonLines {
    private static final int NONE = 0;

    private final JsonParser json;
    private boolean hasLoneEntries;
    private int entryLine;
    private int lastEndLine;

    public JsonLines(InputStream in) throws IOException {
        json = Json.FACTORY
                .createParser(new JsonText(in))
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS.mappedFeature());
    }

    /**
     * Null at the end.
     *
     * @throws InvalidEntryException naming the line
     */
    public @Nullable Piece next() throws IOException {
        entryLine = NONE;
        try {
            return readEntry();
        } catch (StreamConstraintsException e) {
            throw badEntry("a field is too long; a key is limited to 64 KiB, and a value to 64 MiB");
        } catch (JsonProcessingException e) {
            throw badEntry(explain(e));
        } catch (InvalidEntryException | LimitExceededException e) {
            throw badEntry(String.valueOf(e.getMessage()));
        }
    }

    private @Nullable Piece readEntry() throws IOException {
        while (json.nextToken() == JsonToken.END_ARRAY
                || (!hasLoneEntries && json.isExpectedStartArrayToken() && isOutermost())) {
            lastEndLine = NONE;
        }
        if (json.currentToken() == null) {
            return null;
        }
        entryLine = json.currentTokenLocation().getLineNr();
        if (entryLine == lastEndLine) {
            throw new InvalidEntryException("more follows the entry; each needs a line of its own");
        }
        Piece entry = PieceFields.read(json);
        if (json.getParsingContext().inRoot()) {
            hasLoneEntries = true;
            lastEndLine = json.currentLocation().getLineNr();
        }
        return entry;
    }

    private boolean isOutermost() {
        return json.getParsingContext().getNestingDepth() == 1;
    }

    private String explain(JsonProcessingException e) {
        // Jackson goes on to advise its own settings, which are not the user's to change.
        String why = e.getOriginalMessage().replaceFirst("(: enable `| \\(not recognized as| \\(start marker).*", "");
        JsonLocation at = Objects.requireNonNullElse(e.getLocation(), json.currentLocation());
        if (why.matches("(?s)Unexpected end-of-input.*|Illegal unquoted character .*code 1[03]\\).*")) {
            return "it ends in the middle of " + (entryLine == NONE ? "an array" : "an entry");
        }
        return entryLine == NONE || at.getLineNr() == entryLine
                ? "not JSON near column " + at.getColumnNr() + ": " + why
                : "the entry ends in the middle, or goes on with what is not JSON in line " + at.getLineNr() + ": "
                        + why;
    }

    private InvalidEntryException badEntry(String why) {
        int line = entryLine == NONE ? json.currentLocation().getLineNr() : entryLine;
        return new InvalidEntryException("line " + line + ": " + why);
    }
}
