#!/usr/bin/env bash
# A server, and then a cluster, are started once with their clocks a year ahead. Afterwards expiry must work again.
# Then a leader whose clock is behind, with no majority to confirm it, must leave the cluster's time alone.
# FIRST_TAPEKV names another launcher for the first start.
set -euo pipefail
source .ci/start-server.sh

dpkg -s libfaketime >/dev/null 2>&1 || { apt-get update -qq && apt-get install -y -qq libfaketime >/dev/null; }
faked=(env "LD_PRELOAD=$(dpkg -L libfaketime | grep 'libfaketimeMT.so.1$')"
  FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_FORCE_MONOTONIC_FIX=0)
a_year_ahead=("${faked[@]}" FAKETIME=+365d "${FIRST_TAPEKV:-./tapekv}")
declare -A behind=([a]=-1d [b]=-2d)
each_behind() { exec "${faked[@]}" "FAKETIME=${behind[$id]}" ./tapekv "$@"; }

# Below the range that the system hands out by itself.
declare -A tcp=([single]=17740 [a]=17741 [b]=17742 [c]=17743)
item() { echo "$1=127.0.0.1:${tcp[$1]}:$((tcp[$1] + 10)):$((tcp[$1] + 20))"; }
cli() { redis-cli -p "${tcp[${ids[0]}]}" "$@"; }
takes_writes() { [ "$(cli set plain value)" = OK ]; }
is_at_level_2() { metrics "$1" | grep -q '^tapekv_cluster_feature_level 2'; }
metrics() { curl -sf "http://127.0.0.1:$((tcp[$1] + 10))/metrics"; }
has_corrected() { metrics "$1" | grep -q '^tapekv_clock_corrections_total 1'; }
start() { # LAUNCHER...
  for id in "${ids[@]}"; do
    local options=(--node "$id" --cluster "$(item a),$(item b),$(item c)")
    [ "$id" != single ] || options=(--port "${tcp[$id]}" --http-port $((tcp[$id] + 10)))
    "$@" serve --data "$work/$id" "${options[@]}" >"$work/$id.log" 2>&1 &
    started+=($!)
  done
  eventually takes_writes
}
kill_all() {
  kill -9 "${started[@]}"
  wait "${started[@]}" 2>/dev/null || true
  started=()
}

./tapekv --version >/dev/null # Builds, if need be, with the right clock.
for group in single "a b c"; do
  read -r -a ids <<<"$group"
  start "${a_year_ahead[@]}"
  expect OK "$(cli set expired value px 100)"
  sleep 0.2
  takes_writes
  kill_all

  start ./tapekv
  [ "$group" = single ] || eventually is_at_level_2 a
  expect OK "$(cli set brief value px 500)"
  expect OK "$(cli set dated value exat $(($(date +%s) + 3600)))"
  sleep 0.6
  expect '' "$(cli get brief)$(cli get expired)"
  expect '3[56]??' "$(cli ttl dated)"
  for id in "${ids[@]}"; do
    eventually has_corrected "$id"
    grep -q 'the clock has jumped back' "$work/$id.log" || fail "$id did not tell of the jump"
    ! grep -q 'copied' "$work/$id.log" || fail "$id disagreed with the others"
  done
  kill_all

  start ./tapekv
  expect value "$(cli get brief)$(cli get expired)$(cli get dated)"
  kill_all
done

ids=(a b)
start each_behind
expect OK "$(cli set lease value ex 3600)"
eventually grep -q 'no majority confirms it' "$work/a.log" "$work/b.log"
kill_all
start ./tapekv
expect value "$(cli get lease)"
kill_all
echo "wrong clock: a server and a cluster set their time back, but not to one member's clock"
