#!/usr/bin/env bash
# Sends the same random commands to TapeKV and to a real Valkey, in RESP2 and then in RESP3, and compares every reply.
# SEED and COMMANDS (for each protocol) choose another run.
set -euo pipefail
source .ci/start-server.sh

LC_ALL=C valkey-server --port 0 --unixsocket "$work/valkey" --dir "$work" --save '' --logfile valkey.log \
  --proto-max-bulk-len 64mb &
started+=($!)
until [ -S "$work/valkey" ]; do
  kill -0 "${started[0]}"
  sleep 0.1
done

valkey-server --version
compare() { python3 -B .ci/differential/compare.py --valkey "$work/valkey" --seed "${SEED:-1}" "$@"; }
compare --serve "./tapekv serve --data '$work/data' --port 0 --http-port 0" --commands "${COMMANDS:-100000}"

start_server --scripts
python3 -B .ci/differential/scripts.py "$port" "$work/valkey" "${SEED:-1}"

# A member of a cluster runs commands by another path, and takes a few milliseconds over each pipeline.
TCP_PORT=17701 HTTP_PORT=17711 RAFT_PORT=17721 scripts/local-cluster.sh "$work/cluster" >"$work/cluster.log" &
started+=($!)
until grep -qs '^Ctrl-C stops' "$work/cluster.log"; do
  kill -0 "${started[-1]}"
  sleep 0.1
done
for _ in 1 2 3; do
  status=0
  compare --port 17702 --commands "${MEMBER_COMMANDS:-5000}" || status=$?
  [ $status = 75 ] || break # An election came in between.
  sleep 5
done
exit $status
