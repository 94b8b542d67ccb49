#!/usr/bin/env bash
# Follows docs/cluster.md as an operator would, with TLS and a password: from a single server to three members, through
# the replacement of one that has lost its disk, and by a backup to a single server again.
set -euo pipefail
source .ci/start-server.sh

# These members live too briefly to repay the optimizing compiler.
export JAVA_OPTS=${JAVA_OPTS:--XX:TieredStopAtLevel=1}

key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)
authority() { openssl req -x509 "${key[@]}" -subj "/CN=$1" -keyout "$work/$1.key" -out "$work/$1.pem" 2>/dev/null; }
certificate() { # ID AUTHORITY
  openssl req -x509 "${key[@]}" -subj "/CN=$1" -CA "$work/$2.pem" -CAkey "$work/$2.key" \
    -addext subjectAltName=IP:127.0.0.1 -addext extendedKeyUsage=serverAuth,clientAuth \
    -addext basicConstraints=CA:FALSE -keyout "$work/$1.key" -out "$work/$1.pem" 2>/dev/null
}
authority ca
for id in a b c; do certificate $id ca; done
echo secret >"$work/password"
secure=(--password-file "$work/password" --tls-ca "$work/ca.pem")

# Below the range that the system hands out by itself.
declare -A tcp=([a]=17701 [b]=17702 [c]=17703) process
item() { echo "$1=127.0.0.1:${tcp[$1]}:$((tcp[$1] + 10)):$((tcp[$1] + 20))"; }
start() { # ID [FOLDER]
  ./tapekv serve --data "$work/${2:-$1}" --node "$1" --cluster "$(item a),$(item b),$(item c)" "${secure[@]}" \
    --tls-cert "$work/$1.pem" --tls-key "$work/$1.key" >"$work/$1.log" 2>&1 &
  started+=($!)
  process[$1]=$!
}
stop() { kill "$@" && { wait "${@: -1}" 2>/dev/null || true; }; }
through() { ./tapekv "${@:2}" --url "tapekvs://127.0.0.1:${tcp[$1]}" "${secure[@]}"; }
health() { curl -sS --cacert "$work/ca.pem" "https://127.0.0.1:$((tcp[$1] + 10))/health" "${@:2}"; }
is_joining() { health "$1" | grep -q joining; }
refuses() { # ID FOLDER MESSAGE
  start "$1" "$2"
  if timeout 120 tail --pid="${process[$1]}" -f /dev/null && ! wait "${process[$1]}"; then
    expect "$3" "$(tail -n 1 "$work/$1.log")"
  else
    fail "$1 did not refuse the folder $2"
  fi
}

echo "A single store becomes the first member."
seq 5000 | sed 's/.*/{"key":"k&","value":"v&"}/' >"$work/data.jsonl"
start_server
./tapekv import "$work/data.jsonl" --url "tapekv://127.0.0.1:$port"
stop "${started[-1]}"
mv "$work"/tmp.*/data "$work/a"
for id in a b c; do start $id; done
for id in a b c; do eventually health $id -f; done
expect v4321 "$(through c get k4321)"

echo "A member loses its disk, and is replaced by one with a certificate from a new authority."
stop -9 "${process[c]}"
authority next
cat "$work/next.pem" >>"$work/ca.pem"
certificate c next
for id in a b; do eventually grep -q 'now trusting' "$work/$id.log"; done
eventually through b put later written
mv "$work/c" "$work/old-c"
refuses c c '*empty*'
eventually through a cluster remove c
rm -rf "$work/c"
start c
eventually is_joining c
through b cluster add "$(item c)"
eventually health c -f
expect written "$(through c get later)"
expect 3 "$(through c cluster status | grep -c 'serving$')"

echo "A client with several addresses passes over a member that is down, and that refuses another's folder."
stop "${process[a]}"
refuses a old-c "*member c*"
eventually ./tapekv put last acknowledged --url "tapekvs://127.0.0.1:${tcp[a]},127.0.0.1:${tcp[b]}" "${secure[@]}"

expect '' "$(grep -l 'in place of its own store' "$work"/*.log || true)"

echo "A member's backup opens as a single server."
through c backup "$work/backup"
./tapekv verify "$work/backup"
through b export | sort >"$work/expected"
expect 5002 "$(wc -l <"$work/expected")"
./tapekv serve --data "$work/backup" --port "${tcp[a]}" --http-port 0 >"$work/single.log" 2>&1 &
started+=($!)
eventually grep -q 'is ready' "$work/single.log"
./tapekv export --url "tapekv://127.0.0.1:${tcp[a]}" | sort | cmp - "$work/expected"
