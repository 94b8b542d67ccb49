#!/usr/bin/env bash
# Schemathesis holds a real server, with a password, to its own /openapi.json.
set -euo pipefail
source .ci/start-server.sh

python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check schemathesis==4.32.5

echo secret >"$work/password"
start_server --password-file "$work/password"
# Keys for listings to find, so that entries, values and cursors are held to their schemas too.
for key in {0..9}{0..9} %FF%00; do
  printf 'url = "%s/kv/%s?ttl=3600"\n' "$http_url" "$key"
done | curl -sSf -u :secret -X PUT --data-binary $'\xff' --config -
config=$PWD/.ci/http/schemathesis.toml
(cd "$work" && venv/bin/schemathesis --config-file "$config" run "$http_url/openapi.json" \
  --header 'Authorization: Bearer secret' --checks all --max-examples "${EXAMPLES:-50}" --seed "${SEED:-1}")
