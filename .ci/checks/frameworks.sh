#!/usr/bin/env bash
# Has stock job queues, session stores and locks do their work against one server, and BullMQ across a leader's death.
# Arguments choose among the parts: python, node, java, failover.
set -euo pipefail
source .ci/start-server.sh

# In a copy, so that nothing that is installed or built lands in the checkout.
frameworks=$work/frameworks
cp -r .ci/frameworks "$frameworks"

# These JVMs live too briefly for the optimizing compiler to pay.
quick_start=-XX:TieredStopAtLevel=1

check_python() (
  cd "$frameworks/python"
  python3 -m venv venv
  venv/bin/pip install -q --disable-pip-version-check -r requirements.txt
  C_FORCE_ROOT=1 venv/bin/python frameworks_test.py
)

run_node() (
  cd "$frameworks/node"
  [ -d node_modules ] || npm install --silent --no-audit --no-fund
  node --test --test-reporter=spec "$1"
)

check_node() { run_node bullmq.test.mjs; }

check_java() {
  MAVEN_OPTS="${MAVEN_OPTS:-} $quick_start" mvn -B -q -ntp -f "$frameworks/java/pom.xml" -DargLine=$quick_start test
}

check_failover() {
  # Below the range that the system hands out by itself.
  local -A tcp=([a]=17801 [b]=17802 [c]=17803) process
  local id cluster= leader follower=a
  for id in a b c; do cluster+=${cluster:+,}$id=127.0.0.1:${tcp[$id]}:$((tcp[$id] + 10)):$((tcp[$id] + 20)); done
  for id in a b c; do
    JAVA_OPTS="${JAVA_OPTS:-} $quick_start" \
      ./tapekv serve --scripts --data "$work/$id" --node $id --cluster "$cluster" >"$work/$id.log" 2>&1 &
    started+=($!)
    process[$id]=$!
  done
  for id in a b c; do eventually redis-cli -e -p "${tcp[$id]}" eval 'return 1' 0; done
  leader=$(curl -fsS "http://127.0.0.1:$((tcp[a] + 10))/health" | sed -n 's/.*"leader": *"\([abc]\)".*/\1/p')
  [ "$leader" != a ] || follower=b
  REDIS_URL=redis://127.0.0.1:${tcp[$follower]} LEADER_PID=${process[$leader]} run_node failover.test.mjs
  ! redis-cli -p "${tcp[$leader]}" ping >/dev/null 2>&1 || fail "the leader was not killed"
}

start_server --scripts
export REDIS_URL=redis://127.0.0.1:$port
[ $# -gt 0 ] || set -- python node java failover
for part in "$@"; do "check_$part"; done
echo "frameworks: $* work"
