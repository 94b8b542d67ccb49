package dev.tapekv.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Everything that one run found. What was declared but never measured does not show. */
public final class Report {
    private final String name;
    private final String summary;
    private final Map<String, String> facts = new LinkedHashMap<>();
    private final Map<String, String> missing = new LinkedHashMap<>();
    private final Map<String, String> comparisons = new LinkedHashMap<>();
    private final Set<String> checks = new LinkedHashSet<>();
    private final Set<String> brokenRules = new LinkedHashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Map<String, Metric> metrics = new LinkedHashMap<>();
    private final Map<String, Latency> latencies = new LinkedHashMap<>();

    public Report(String name, String summary) {
        this.name = name;
        this.summary = summary;
    }

    /** The metric of this title, made on first use. */
    public Metric metric(String title, Unit unit) {
        return metrics.computeIfAbsent(title, unused -> new Metric(title, unit));
    }

    /** The latency plot of this title, made on first use. */
    public Latency latency(String title) {
        return latencies.computeIfAbsent(title, Latency::new);
    }

    /** States a version, a size or a setting that a reader needs to repeat the run. */
    public void fact(String subject, String value) {
        facts.put(subject, value);
    }

    /** States something that the run verified. A check that fails ends the run instead. */
    public void checked(String what) {
        checks.add(what);
    }

    /** States something that a reader needs to judge the figures. */
    public void note(String text) {
        notes.add(text);
    }

    /** Fails the run, but only after its report is written: for a rule whose figures are worth seeing. */
    public void broken(String rule) {
        brokenRules.add(rule);
        note("A rule is broken: " + rule);
    }

    public List<String> brokenRules() {
        return List.copyOf(brokenRules);
    }

    /** Ends the text with the ratio of these two in every metric. */
    public void compare(String subject, String other) {
        comparisons.put(subject, other);
    }

    Map<String, String> comparisons() {
        return Collections.unmodifiableMap(comparisons);
    }

    public void missing(String peer, String howToInstall) {
        missing.put(peer, howToInstall);
    }

    public boolean isEmpty() {
        return allMetrics().isEmpty();
    }

    /** The results as plain text, for a terminal. */
    public String toText() {
        return TextReport.render(this);
    }

    /** Writes NAME.json, NAME.html and the pictures in NAME/, in place of an earlier run's. Returns the page. */
    public Path write(Path folder) throws IOException {
        Path pictures = Files.createDirectories(folder.resolve(name));
        for (Metric metric : metrics()) {
            Files.writeString(
                    pictures.resolve(fileName(metric.title())),
                    BarChart.draw(metric).toString());
        }
        for (Latency latency : latencies()) {
            Files.writeString(
                    pictures.resolve(fileName(latency.title())),
                    LatencyPlot.draw(latency).toString());
        }
        Files.writeString(pictures.resolve("overview.svg"), overview().toString());
        Files.writeString(folder.resolve(name + ".json"), JsonReport.render(this));
        return Files.writeString(folder.resolve(name + ".html"), HtmlReport.render(this));
    }

    /** One picture for the docs: the charts that have a target, and every latency plot. */
    private Svg overview() {
        List<Metric> targeted = metrics().stream()
                .filter(metric -> !metric.verdicts().isEmpty())
                .toList();
        List<Metric> shown = targeted.isEmpty() ? metrics() : targeted;
        return Svg.grid(
                name,
                Stream.concat(
                                shown.stream().map(BarChart::draw),
                                latencies().stream().map(LatencyPlot::draw))
                        .toList());
    }

    private static String fileName(String title) {
        return title.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "") + ".svg";
    }

    String name() {
        return name;
    }

    String summary() {
        return summary;
    }

    Map<String, String> facts() {
        return Collections.unmodifiableMap(facts);
    }

    Map<String, String> missingPeers() {
        return Collections.unmodifiableMap(missing);
    }

    List<String> checks() {
        return List.copyOf(checks);
    }

    List<String> notes() {
        return List.copyOf(notes);
    }

    List<Metric> metrics() {
        return metrics.values().stream()
                .filter(metric -> !metric.samples().isEmpty())
                .toList();
    }

    List<Latency> latencies() {
        return latencies.values().stream()
                .filter(latency -> !latency.histograms().isEmpty())
                .toList();
    }

    /** The bar charts' metrics, then the percentiles'. */
    List<Metric> allMetrics() {
        return Stream.concat(metrics().stream(), latencies().stream().flatMap(latency -> latency.metrics().stream()))
                .toList();
    }

    List<Verdict> verdicts() {
        return allMetrics().stream()
                .flatMap(metric -> metric.verdicts().stream())
                .toList();
    }
}
