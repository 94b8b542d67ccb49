#!/bin/sh
# Runs the quick form of every benchmark, to see that it works and that its checks hold. No time is judged.
set -eu

out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

names=$(./tapekv bench --list)
[ -n "$names" ] || { echo "no benchmark is listed" >&2; exit 1; }

for name in $names; do
    ./tapekv bench "$name" --quick --out "$out"
    for file in "$name.json" "$name.html" "$name/overview.svg"; do
        [ -s "$out/$file" ] || { echo "$name wrote no $file" >&2; exit 1; }
    done
    grep -q '"missing" : { }' "$out/$name.json" || { echo "$name ran without one of its peers" >&2; exit 1; }
done

ratios=$(scripts/compare-commit.sh --quick --rounds 1 --case get-1 --out "$out" | grep -c '×  .* to ') || true
[ "$ratios" -ge 3 ] || { echo "the comparison with the release gave $ratios ratios" >&2; exit 1; }

if ls "$out" | grep '^data-'; then
    echo "a benchmark left its data behind" >&2
    exit 1
fi
