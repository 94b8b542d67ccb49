#!/usr/bin/env bash
# Has this checkout and another commit take turns in `wire` and `map`, and prints their ratios. About 6 minutes.
# Usage: compare-commit.sh [COMMIT] [OPTION...]    Default: the release. The options go to `tapekv bench`.
# BENCHMARKS=map runs one of the two. wire needs valkey-benchmark on the PATH.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

commit=
if [[ $# -gt 0 && $1 != -* ]]; then
  commit=$1
  shift
fi
baseline=$("$root/scripts/build-commit.sh" "$commit")

# An even number, so that each goes first as often.
[[ " $*" == *" --rounds"* ]] || set -- --rounds 6 "$@"
for name in ${BENCHMARKS:-wire map}; do
  "$root/tapekv" bench "$name" --contender tapekv --baseline "$baseline" "$@"
done
