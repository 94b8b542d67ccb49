#!/usr/bin/env bash
# Makes each module's src/released-api.jar anew: the release's public types, which `mvn verify` compares today's with.
# After a release, name its commit in build-commit.sh, run this, and commit the jars.
set -euo pipefail
cd "$(dirname "$0")/.."

released=$(scripts/build-commit.sh)
for module in structs kvclient kvserver; do
  classes=$released/$module/target/classes
  members=()
  while read -r type; do
    members+=(-C "$classes" "${type//.//}.class")
  done < <(find "$classes" -name '*.class' -not -path '*/dev/tapekv/internal/*' -exec javap -public {} + |
    sed -nE 's/^public [a-z ]*(class|interface) ([^ <]+).*/\2/p' | LC_ALL=C sort)
  # With a fixed date, the same classes give the same bytes.
  jar --create --no-manifest --date 2000-01-01T00:00:00Z --file "$module/src/released-api.jar" "${members[@]}"
  echo "$module/src/released-api.jar: $((${#members[@]} / 3)) types"
done
