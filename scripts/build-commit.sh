#!/usr/bin/env bash
# Builds a commit of this repository under target/commits, unless it is there already, and prints its folder.
# Usage: build-commit.sh [COMMIT]    Default: the release that today's code must stay compatible with.
set -euo pipefail
cd "$(dirname "$0")/.."

release=6c851977a7e12e37398e795194d5686478aeb4c8
wanted=${1:-$release}

resolve() { git rev-parse --quiet --verify "$wanted^{commit}"; }
if ! resolve >/dev/null && [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  git fetch --quiet --unshallow || true
fi
if ! commit=$(resolve); then
  echo "build-commit.sh: this checkout lacks the commit $wanted. It needs a clone with the whole history." >&2
  exit 1
fi

folder=$PWD/target/commits/$commit
if [ ! -d "$folder" ]; then
  mkdir -p "$folder.partial"
  git archive "$commit" | tar -x -C "$folder.partial"
  mv "$folder.partial" "$folder"
fi
"$folder/tapekv" --version >/dev/null
echo "$folder"
