#!/usr/bin/env bash
# The two promises, against the release as built from git's history: programs and a plugin that were compiled against it
# run on today's code, its stores open whole, and its cluster can be upgraded one member at a time.
set -euo pipefail
source .ci/start-server.sh

released=$(scripts/build-commit.sh)
./tapekv --version >/dev/null

# Of structs' own dependencies, both versions get today's.
mvn -B -q -Dquick -pl structs dependency:build-classpath -DincludeScope=runtime -Dmdep.outputFile="$work/structs.path"
libraries() { echo "$1/kvserver/target/kvserver.jar:$1/kvserver/target/lib/*:$1/structs/target/classes:$(<"$work/structs.path")"; }

mkdir "$work/classes" "$work/plugins"
javac -encoding UTF-8 -cp "$(libraries "$released")" -d "$work/classes" .ci/release/*.java
jar --create --file "$work/plugins/plugin.jar" -C "$work/classes" . -C .ci/release META-INF

read -r -d '' -a fst_flags < <(grep -o -- '--add-opens=[^ ]*UNNAMED' "$released/docs/java.md") || true
java=(java -XX:TieredStopAtLevel=1 "${fst_flags[@]}")
on_release=("${java[@]}" -cp "$work/classes:$(libraries "$released")")
on_today=("${java[@]}" -cp "$work/classes:$(libraries "$PWD")")

echo "A program compiled against the release: embedded, and remote through the release's client and today's."
"${on_today[@]}" Client embedded "$work/embedded"
start_server --plugins "$work/plugins"
"${on_release[@]}" Client remote "tapekv://127.0.0.1:$port"
"${on_today[@]}" Client remote "tapekv://127.0.0.1:$port"
kill "${started[-1]}"

# Today's code must find what the release itself finds in a copy, versions and expiries included.
check_store() { # FOLDER ACKNOWLEDGED
  cp -r "$1" "$1.copy"
  ./tapekv verify "$1"
  "${on_release[@]}" Stores check "$1.copy" "$2" >"$1.expected"
  "${on_today[@]}" Stores check "$1" "$2" | cmp - "$1.expected"
  # That has upgraded it. The release must now refuse it, and leave it alone.
  cksum "$1"/* >"$1.sums"
  if "${on_release[@]}" Stores check "$1" "$2" >"$1.refusal" 2>&1; then
    echo "the release opened a store of the new format" >&2
    exit 1
  fi
  grep -q 'has format version 2' "$1.refusal"
  cksum "$1"/* | cmp - "$1.sums"
  ./tapekv verify "$1"
  rm -r "$1" "$1.copy"
}

echo "A store that the release closed."
"${on_release[@]}" Stores write "$work/closed" 60000 >/dev/null
check_store "$work/closed" 60000

echo "A store whose writer was killed."
: >"$work/acknowledged"
"${on_release[@]}" Stores write "$work/killed" 5000000 >"$work/acknowledged" &
started+=($!)
until [ "$(wc -l <"$work/acknowledged")" -ge 60000 ]; do
  kill -0 "${started[-1]}"
  sleep 0.1
done
kill -9 "${started[-1]}"
wait "${started[-1]}" 2>/dev/null || true
check_store "$work/killed" "$(wc -l <"$work/acknowledged")"

echo "A rolling upgrade."
javac -cp "$(libraries "$PWD")" -proc:none -d "$work/today" .ci/release/today/NewWrite.java
"${on_release[@]}" RollingUpgrade "$released/tapekv" "$PWD/tapekv" "$work" "$work/today:$(libraries "$PWD")" || {
  tail -n 25 "$work"/?.log >&2
  exit 1
}
