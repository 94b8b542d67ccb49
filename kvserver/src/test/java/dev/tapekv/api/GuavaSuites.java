package dev.tapekv.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import junit.framework.Test;
import junit.framework.TestFailure;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** Runs guava-testlib's suites, which are of JUnit 3, inside one test. */
final class GuavaSuites {
    private GuavaSuites() {}

    /** Runs every {@code stride}th test, and returns how many that was. */
    static int assertPasses(TestSuite suite, int stride) {
        List<Test> tests = leavesOf(suite).toList();
        TestResult result = new TestResult();
        for (int i = 0; i < tests.size(); i += stride) {
            tests.get(i).run(result);
        }
        List<TestFailure> failures = Collections.list(result.failures());
        failures.addAll(Collections.list(result.errors()));
        assertThat(failures).isEmpty();
        return result.runCount();
    }

    /** For a generator: a suite gets the same map each time, emptied. */
    static <M extends Map<String, String>> M refill(M map, Map.Entry<String, String>[] entries) {
        map.clear();
        for (Map.Entry<String, String> entry : entries) {
            map.put(entry.getKey(), entry.getValue());
        }
        return map;
    }

    private static Stream<Test> leavesOf(Test test) {
        return test instanceof TestSuite suite
                ? Collections.list(suite.tests()).stream().flatMap(GuavaSuites::leavesOf)
                : Stream.of(test);
    }
}
