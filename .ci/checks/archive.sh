#!/bin/bash
# Unpacks the archive somewhere else, and runs it as an operator would: with a password and TLS, on real files, through
# a kill -9. Files go in over HTTP, and must come back over TCP byte for byte.
set -euo pipefail

work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill -9 "$server" 2>/dev/null; rm -rf "$work"' EXIT

mkdir "$work/an install"
tar xzf kvserver/target/tapekv-*.tar.gz -C "$work/an install" --strip-components 1
cd "$work"
for file in LICENSE NOTICE licenses/LGPL-3.0.txt lib/kontraktor-5.2.0.jar; do
    [ -s "an install/$file" ] || { echo "the archive lacks $file" >&2; exit 1; }
done
ln -s "an install/tapekv" tapekv

openssl rand -hex 24 >password
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key.pem -out cert.pem \
    -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1 2>/dev/null

start() {
    : >out
    JAVA_OPTS=-Xmx128m ./tapekv serve --scripts --port 0 --http-port 0 --password-file password \
        --tls-cert cert.pem --tls-key key.pem >out &
    server=$!
    until grep -q 'is ready' out; do
        kill -0 "$server"
        sleep 0.1
    done
    port=$(sed -n 's|.*tapekvs://127.0.0.1:\([0-9]*\).*|\1|p' out)
    http=$(grep -o 'https://.*' out)
}

jdk=$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
(cd "$jdk" && find -L release lib/*.so lib/server -type f -size -30M) >files
[ "$(wc -l <files)" -gt 10 ] || { echo "too few files in $jdk" >&2; exit 1; }

start
while read -r file; do
    curl -fsS --cacert cert.pem -H "Authorization: Bearer $(cat password)" -T "$jdk/$file" "$http/kv/$file"
done <files
kill -9 "$server"
wait "$server" 2>/dev/null || true

start
while read -r file; do
    # redis-cli ends a value with a newline of its own.
    REDISCLI_AUTH=$(cat password) redis-cli -p "$port" --tls --cacert cert.pem --raw get "$file" |
        head -c -1 | cmp - "$jdk/$file"
done <files
[ "$(REDISCLI_AUTH=$(cat password) redis-cli -p "$port" --tls --cacert cert.pem eval 'return _VERSION' 0)" = 'Lua 5.1' ]
kill "$server"
wait "$server"
server=
echo "$(wc -l <files) files came back exactly"
