#!/usr/bin/env bash
# Prometheus's exporter for Redis reads the server, and has no complaint.
set -euo pipefail

cli() { valkey-cli --no-auth-warning -u "$REDIS_URL" "$@" >/dev/null; }
cli flushall
cli config resetstat
cli -n 3 set counted 12345
cli -n 3 get counted
cli -n 3 hget counted field

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
log=$(mktemp)
prometheus-redis-exporter -redis.addr "$REDIS_URL" -web.listen-address "127.0.0.1:$port" -check-single-keys db3=counted \
  -export-client-list >"$log" 2>&1 &
trap 'kill $!; rm "$log"' EXIT
metrics=$(curl -fs --retry 30 --retry-delay 1 --retry-connrefused "http://127.0.0.1:$port/metrics")

for line in 'redis_up 1' 'redis_db_keys{db="db3"} 1' 'redis_commands_total{cmd="get"} 1' 'redis_keyspace_hits_total 2' \
  'redis_errors_total{err="WRONGTYPE"} 1' 'redis_config_maxclients 10000' 'redis_key_size{db="db3",key="counted"} 5'; do
  grep -qxF "$line" <<<"$metrics" || { echo "redis_exporter: no '$line'" >&2; cat "$log" >&2; exit 1; }
done
grep -q '^redis_slowlog_length ' <<<"$metrics"
grep -q '^redis_connected_client.*cmd="client"' <<<"$metrics"
if grep -E 'level=(error|warn)' "$log" >&2; then exit 1; fi
cli flushall
