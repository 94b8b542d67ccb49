#!/usr/bin/env bash
# All of guava-testlib's suite for a ConcurrentNavigableMap, embedded and remote. `mvn verify` runs only a sample of it.
set -euo pipefail

mvn -B -q -ntp -Dquick test -pl kvserver -am -Dsurefire.failIfNoSpecifiedTests=false -Dtest=SortedMapTest -Dsuite.stride=1 -Dtests.jitLevel=4
