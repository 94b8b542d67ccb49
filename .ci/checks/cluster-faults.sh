#!/usr/bin/env bash
# Real members in network namespaces, under load: kills, pauses and partitions, joins, and a long outage. Porcupine checks
# the clients' histories. Needs root. With arguments it makes one run of your choice; see .ci/cluster/main.go:
#   .ci/checks/cluster-faults.sh -seed 7 -rounds 10 -members 5 -timed
#   .ci/checks/cluster-faults.sh -join 5000000
set -euo pipefail

if ! command -v ip >/dev/null || ! command -v nft >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq iproute2 nftables >/dev/null
fi

work=$(mktemp -d)
namespace=tapekv-$$-1
remove_namespaces() { # PREFIX
  for name in $(ip netns list | grep -o "^$1-[a-z0-9-]*"); do
    ip netns pids "$name" | xargs -r kill -9
    ip netns delete "$name"
  done
}
trap 'remove_namespaces tapekv-$$; rm -rf "$work"' EXIT

./tapekv --version
cp -r .ci/cluster "$work/source"
(cd "$work/source" && go mod tidy && go build -o ../check .)

# The clients have a namespace too, so no packet leaves what this script has made.
check() {
  local data
  data=$(mktemp -d)
  ip netns add "$namespace-clients"
  if ! JAVA_OPTS=${JAVA_OPTS:--Xmx512m} nsenter --net="/run/netns/$namespace-clients" \
    "$work/check" -tapekv "$PWD/tapekv" -work "$data" -namespace "$namespace" "$@"; then
    tail -n 25 "$data"/*.log >&2
    echo "cluster: the members' folders and logs are kept in $data" >&2
    exit 1
  fi
  remove_namespaces "$namespace"
  rm -rf "$data"
}

if [ $# -gt 0 ]; then
  check "$@"
else
  # These members live too briefly to repay the optimizing compiler.
  JAVA_OPTS=${JAVA_OPTS:--Xmx512m -XX:TieredStopAtLevel=1}
  # This one mostly waits, so it runs beside the other.
  namespace=tapekv-$$-2 check -outage 80s &
  outage=$!
  check -seed 1
  wait $outage
fi
