package dev.tapekv.bench.report;

import java.util.ArrayList;
import java.util.List;

/** The report for a terminal. */
final class TextReport {
    private TextReport() {}

    static String render(Report report) {
        StringBuilder text = new StringBuilder();
        List<List<String>> rows = new ArrayList<>();
        for (Metric metric : report.metrics()) {
            String title = metric.title();
            for (Sample sample : metric.samples()) {
                String spread = sample.rounds().size() > 1 ? "spread " + Math.round(sample.spreadPercent()) + "%" : "";
                rows.add(List.of(title, sample.contender(), metric.unit().format(sample.median()), spread));
                title = "";
            }
        }
        appendTable(text, rows);
        for (Latency latency : report.latencies()) {
            appendTable(text, percentileRows(latency, latency.title()));
        }
        appendTable(text, verdictRows(report));
        report.checks().forEach(check -> text.append("Checked: ").append(check).append('\n'));
        report.notes().forEach(note -> text.append("Note: ").append(note).append('\n'));
        report.missingPeers().forEach((peer, how) -> text.append("Missing: " + peer + ". " + how + "\n"));
        report.comparisons()
                .forEach((subject, other) -> appendTable(text.append('\n'), ratioRows(report, subject, other)));
        return text.toString();
    }

    private static List<List<String>> ratioRows(Report report, String subject, String other) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(subject + " over " + other, "median", "rounds", ""));
        for (Metric metric : report.metrics()) {
            metric.ratios(subject, other)
                    .ifPresent(ratios -> rows.add(List.of(
                            metric.title(),
                            Unit.scaled(ratios.median(), "×"),
                            Unit.scaled(ratios.min(), "") + " to " + Unit.scaled(ratios.max(), ""),
                            metric.unit().higherIsBetter() ? "" : "lower is better")));
        }
        return rows;
    }

    /** A heading, then each contender's medians. */
    static List<List<String>> percentileRows(Latency latency, String corner) {
        List<String> heading = new ArrayList<>(List.of(corner));
        for (Latency.Percentile percentile : Latency.Percentile.values()) {
            heading.add(percentile.label);
        }
        List<List<String>> rows = new ArrayList<>(List.of(heading));
        for (String contender : latency.histograms().keySet()) {
            List<String> row = new ArrayList<>(List.of(contender));
            for (Metric metric : latency.metrics()) {
                row.add(metric.unit()
                        .format(metric.sample(contender).orElseThrow().median()));
            }
            rows.add(row);
        }
        return rows;
    }

    private static List<List<String>> verdictRows(Report report) {
        return report.verdicts().stream()
                .map(verdict -> List.of(
                        verdict.status().name(),
                        verdict.metric(),
                        verdict.subject() + ": " + verdict.result(),
                        "target: " + verdict.target()))
                .toList();
    }

    private static void appendTable(StringBuilder text, List<List<String>> rows) {
        if (rows.isEmpty()) {
            return;
        }
        int[] widths = new int[rows.get(0).size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append(row.get(column))
                        .append(" ".repeat(widths[column] + 2 - row.get(column).length()));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        text.append('\n');
    }
}
