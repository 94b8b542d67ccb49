package dev.tapekv.internal.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLinesTest {
    private static final String GOOD = "{\"key\":\"a\",\"value\":\"1\"}\n";
    /** Longer than any buffer, with characters of every width across their ends. */
    private static final String LONG_TEXT = "é€😀x\u2028".repeat(3000);

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void aFileReadsTheSameHoweverItWasSaved(String encoding) throws IOException {
        for (String mark : List.of("", "\uFEFF")) {
            for (String end : List.of("\n", "\r\n", "\r", "\r\n \t\r\n\n", "\n\uFEFF")) {
                String text = GOOD.strip() + end + "{\"key\":\"b\",\"value\":\"" + LONG_TEXT + "\"}";
                for (String file : List.of(mark + text, mark + text + end, mark + end + text)) {
                    assertThat(read(file.getBytes(Charset.forName(encoding)))).containsExactly("a=1", "b=" + LONG_TEXT);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", "\uFEFF", " \r\n"})
    void aFileMayHoldNothing(String text) throws IOException {
        assertThat(read(text.getBytes(UTF_8))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"key":"a"                             | ends in the middle
            {"key":"a","value":"1                  | ends in the middle
            {"key":"a"}                            | "value" or "value_base64" is missing
            {"key":"a","value":"1"}{"key":"b"}     | more follows
            {"key":"a","value":"1"},               | not JSON
            [{"key":"a","value":"1"}]              | expected an object
            key,value                              | not JSON
            {"key":"café","value":"1"}             | not UTF-8
            ÿ                                      | not UTF-8
            """)
    void aBadLineIsNamedByItsNumber(String line, String cause) {
        String file = GOOD.replace("\n", "\r\n").repeat(2000) + "\r\n" + line + "\n" + GOOD;

        assertThatThrownBy(() -> read(file.getBytes(ISO_8859_1)))
                .isInstanceOf(InvalidEntryException.class)
                .hasMessageStartingWith("line 2002: ")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"// note", "{\"expires_at\":NaN}"})
    void noErrorAdvisesTheParsersSettings(String line) {
        assertThatThrownBy(() -> read(line.getBytes(UTF_8))).hasMessageNotContaining("Feature");
    }

    @Test
    void aKeyPastItsLimitIsABadLine() {
        String file = GOOD + "{\"key\":\"" + "k".repeat(70_000) + "\",\"value\":\"\"}";

        assertThatThrownBy(() -> read(file.getBytes(UTF_8))).hasMessageContainingAll("line 2: ", "64 KiB");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'key':'a','value':'1','expires_at':''}\n{'key':'b','value':'2','expires_at':'4102444800000'}",
                "[{'key':'a','value':'1'},{'key':'b','value':'2','expires_at':4102444800000}]",
                "\uFEFF[\r\n  {\r\n    'key': 'a',\r\n    'value': '1'\r\n  },\r\n  {'key':'b','value':'2','expires_at':4.1024448E12}\r\n]\r\n",
                "[{'key':'a','value':'1'}]\n[]\n[{'key':'b','value':'2','expires_at':4102444800000}]\n",
                "{\n  'key': 'a',\n  'value': '1'\n}\n{\n  'expires_at': 4102444800000,\n  'value': '2',\n  'key': 'b'\n}\n",
                "{'key':'a','value':'1','expires_at':null,'content_type':null}\n{'key':'b','value':'2','expires_at':4102444800000.0}",
                "{'key':'a','value':'1','value_base64':null}\n{'key':'b','value':null,'value_base64':'Mg==','expires_at':4102444800000}",
                "{'key':'a','value':'1','expires_at':NaN,'content_type':NaN}\n{'key':'b','value':'2','expires_at':4102444800000}"
            })
    void whatOtherToolsMakeOfAnExportReadsTheSame(String file) throws IOException {
        JsonLines lines =
                new JsonLines(new ByteArrayInputStream(file.replace('\'', '"').getBytes(UTF_8)));

        assertThat(lines.next())
                .usingRecursiveComparison()
                .isEqualTo(Piece.ofString(0, new byte[] {'a'}, new byte[] {'1'}, 0, ""));
        assertThat(lines.next())
                .usingRecursiveComparison()
                .isEqualTo(Piece.ofString(0, new byte[] {'b'}, new byte[] {'2'}, 4102444800000L, ""));
        assertThat(lines.next()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"key":"b","value":"2"}                       | ends in the middle of an array
            {"key":"b","value":null}]                     | "value" or "value_base64" is missing
            {"key":"b","value":"2","expire_at":null}]     | unknown field "expire_at"
            {"key":"b","value":"2","expires_at":-Infinity}] | whole number
            {"key":"b","value_base64":"AAAAÿAAAA"}]       | not UTF-8
            [{"key":"b","value":"2"}]]                    | expected an object
            null]                                         | expected an object
            """)
    void aBadEntryOfAnArrayIsNamedByItsLine(String line, String cause) {
        String file = "[\n" + GOOD.strip() + ",\n" + line;

        assertThatThrownBy(() -> read(file.getBytes(ISO_8859_1)))
                .hasMessageStartingWith("line 3: ")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void aByteOrderMarkIsTextOnlyWithinAString(String encoding) throws IOException {
        assertThat(read("\uFEFF".getBytes(Charset.forName(encoding)))).isEmpty();
        assertThat(read(GOOD.replace("1", "\uFEFF").getBytes(Charset.forName(encoding))))
                .containsExactly("a=\uFEFF");
    }

    private static List<String> read(byte[] file) throws IOException {
        JsonLines lines = new JsonLines(new ByteArrayInputStream(file));
        List<String> entries = new ArrayList<>();
        for (Piece entry; (entry = lines.next()) != null; ) {
            entries.add(new String(entry.key(), UTF_8) + "=" + new String(entry.value(), UTF_8));
        }
        return entries;
    }
}
