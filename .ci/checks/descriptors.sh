#!/usr/bin/env bash
# A real server, and then an embedded store, run out of file descriptors for some seconds, and must carry on.
set -euo pipefail

work=$(mktemp -d)
server=
cleanup() {
  [ -z "$server" ] || { kill -9 "$server" && wait "$server"; } 2>/dev/null || true
  rm -rf "$work"
}
trap cleanup EXIT
fail() { echo "descriptors: $*" >&2; cat "$work/log" >&2; exit 1; }

./tapekv --version >/dev/null # Builds, if need be, without the limit.
for sync in everysec always; do
  : >"$work/log"
  (ulimit -n 256 && exec ./tapekv serve --data "$work/$sync" --sync $sync --port 0 --http-port 0) >"$work/log" 2>&1 &
  server=$!
  until grep -q 'is ready' "$work/log"; do
    kill -0 "$server" || fail "the server did not start"
    sleep 0.1
  done
  python3 .ci/checks/descriptors/flood.py "$(grep -o 'tapekv://[^ ]*' "$work/log")" "$(grep -o 'http://[^ ]*' "$work/log")" ||
    fail "the server did not carry on, with --sync $sync"
  grep -q 'warning: .*Too many open files' "$work/log" || fail "the operator was not told"
  ! grep -q -E '^\s+at ' "$work/log" || fail "the server printed a stack trace"
  kill "$server"
  wait "$server" || true
  server=
  ./tapekv verify "$work/$sync" >"$work/log" 2>&1 || fail "the store is damaged"
done

(ulimit -n 256 && java -cp 'kvserver/target/kvserver.jar:kvserver/target/lib/*' .ci/checks/descriptors/Embedded.java "$work/embedded") \
  >"$work/log" 2>&1 || fail "the embedded store did not carry on"
echo "descriptors: both listeners and an embedded store carried on"
