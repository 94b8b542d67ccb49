#!/usr/bin/env bash
# Copies a real Valkey, with TLS and a password, into a server, and compares the two.
set -euo pipefail
source .ci/start-server.sh

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost \
  -addext subjectAltName=IP:127.0.0.1 -keyout "$work/key.pem" -out "$work/cert.pem" 2>/dev/null
tls_port=$(python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
valkey-server --port 0 --unixsocket "$work/valkey" --bind 127.0.0.1 --tls-port "$tls_port" --tls-auth-clients no \
  --tls-cert-file "$work/cert.pem" --tls-key-file "$work/key.pem" --requirepass 'p@ss' --databases 20 \
  --dir "$work" --save '' --logfile valkey.log &
started+=($!)
start_server
theirs() { valkey-cli -s "$work/valkey" -a 'p@ss' --no-auth-warning "$@"; }
eventually theirs ping

theirs -n 3 eval "
  for i = 1, 3000 do
    redis.call('set', 's' .. i, '\255' .. i)
    redis.call('hset', 'hash', 'f' .. i, i)
    redis.call('hset', 'small' .. i % 500, 'f' .. i, '\0')
    redis.call('lpush', 'list', i % 9)
    redis.call('sadd', 'set', i)
    redis.call('zadd', 'zset', i / 3, 'm' .. i)
    redis.call('xadd', 'stream', i .. '-1', 'f', i)
  end
  redis.call('pexpireat', 'hash', '32503680000000')
  redis.call('xgroup', 'create', 'stream', 'g', '0')
  redis.call('xreadgroup', 'group', 'g', 'c', 'count', '700', 'streams', 'stream', '>')" 0 >/dev/null
theirs set first 1 >/dev/null
theirs -n 17 set beyond 1 >/dev/null
theirs setrange huge $((64 << 20)) x >/dev/null

import() { JAVA_OPTS=-Xmx32m ./tapekv import --url "tapekv://127.0.0.1:$port" "$@" 2>&1 || echo "status $?"; }
from=(--from-tls-ca "$work/cert.pem" --from)
expect '*refused the password*status 1' "$(import "${from[@]}" "rediss://:wrong@127.0.0.1:$tls_port")"
expect '*skipped "huge"*skipped database 17*Imported 3,506 keys; skipped 2 keys*status 1' \
  "$(import "${from[@]}" "rediss://:p%40ss@127.0.0.1:$tls_port")"

reads='dbsize
get s2999
hgetall small7
hgetall hash
pexpiretime hash
smembers set'
ordered='lrange list 0 -1
zrange zset 0 -1 withscores
xrange stream - +
xpending stream g
xinfo groups stream'
cmp <(theirs -n 3 <<<"$reads" | sort) <(valkey-cli -p "$port" -n 3 <<<"$reads" | sort) || fail "the keys differ"
cmp <(theirs -n 3 <<<"$ordered") <(valkey-cli -p "$port" -n 3 <<<"$ordered") || fail "the ordered keys differ"

theirs del huge >/dev/null
theirs save >/dev/null
expect '*import --from*status 1' "$(import "$work/dump.rdb")"
