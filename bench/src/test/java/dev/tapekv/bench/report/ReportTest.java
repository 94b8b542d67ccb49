package dev.tapekv.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final String AWKWARD = "<script>&\"peer\"";

    @TempDir
    Path folder;

    private final Report report = new Report("demo", "A summary.");

    @BeforeEach
    void measure() throws Exception {
        Metric rate = report.metric("GET, pipeline 1", Unit.PER_SECOND).target("TapeKV", 2, AWKWARD);
        List.of(310.0, 290.0, 300.0).forEach(value -> rate.add("TapeKV", value));
        rate.add(AWKWARD, 100);
        report.metric("Allocated", Unit.BYTES).add("TapeKV", 0);
        report.metric("Never measured", Unit.BYTES).limit("TapeKV", 1);
        Histogram nanos = Latency.newHistogram();
        for (int value = 1; value <= 1000; value++) {
            nanos.recordValue(value);
        }
        report.latency("Round trip").add(AWKWARD, nanos);
        report.missing("Valkey", "Install it so.");
        report.write(folder);
    }

    @Test
    void aComparisonPairsTheRounds() {
        Metric rate = report.metric("GET, pipeline 1", Unit.PER_SECOND);
        List.of(620.0, 145.0, 200.0).forEach(value -> rate.add("Baseline", value));
        report.compare("TapeKV", "Baseline");

        assertThat(report.toText()).containsPattern("GET, pipeline 1 +1.5× +0.5 to 2\n");
    }

    @Test
    void jsonHoldsEveryRoundAndTheVerdicts() throws Exception {
        JsonNode json = new ObjectMapper().readTree(folder.resolve("demo.json").toFile());

        assertThat(json.at("/metrics/0/results/0/rounds")).hasToString("[310.0,290.0,300.0]");
        assertThat(json.at("/metrics/3/title").asText()).isEqualTo("Round trip, p99");
        assertThat(json.at("/metrics/3/results/0/median").asInt()).isEqualTo(990);
        assertThat(json.at("/targets")).hasSize(1);
        assertThat(json.at("/targets/0/value").asDouble()).isEqualTo(3);
        assertThat(json.at("/missing/Valkey").asText()).isEqualTo("Install it so.");
    }

    @Test
    void thePageIsSelfContainedAndNamesStayText() throws Exception {
        assertThat(Files.readString(folder.resolve("demo.html")))
                .contains("<svg", "3× &lt;script&gt;&amp;&quot;peer&quot;", "Valkey. Install it so.")
                .doesNotContain("<script", "src=", "href=", "Never measured");
    }

    @Test
    void everyPictureIsWellFormed() throws Exception {
        for (String name : List.of("get-pipeline-1", "allocated", "round-trip", "overview")) {
            Path picture = folder.resolve("demo").resolve(name + ".svg");
            var document =
                    DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(picture.toFile());
            assertThat(document.getDocumentElement().getTagName()).isEqualTo("svg");
            assertThat(Files.readString(picture)).doesNotContain("NaN", "Infinity");
        }
    }
}
