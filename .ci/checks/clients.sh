#!/usr/bin/env bash
# Runs stock Redis clients, given nothing but a URL, against a server without a password and against one with.
set -euo pipefail
source .ci/start-server.sh

# In a copy, so that nothing that is installed or built lands in the checkout.
clients=$work/clients
cp -r .ci/clients "$clients"
python3 -m venv "$clients/python/venv"
"$clients/python/venv/bin/pip" install -q --disable-pip-version-check -r "$clients/python/requirements.txt"
(cd "$clients/node" && npm install --silent --no-audit --no-fund)
(cd "$clients/go" && go mod tidy)
# Unpacked, since installing it would also start it as a service.
(cd "$work" && apt-get update -qq && apt-get download -qq prometheus-redis-exporter && dpkg -x prometheus-redis-exporter_*.deb exporter)
PATH=$PATH:$work/exporter/usr/bin

run_clients() (
  export REDIS_URL=$1
  cd "$clients"
  bash redis-cli.sh
  bash valkey-cli-modes.sh
  bash redis-exporter.sh
  python/venv/bin/python -W error python/redis_py_test.py
  python/venv/bin/python -W error python/operator_test.py
  node --test --test-reporter=spec node/node-redis.test.mjs
  (cd go && go test -count=1 .)
  mvn -B -q -ntp -f java/pom.xml test
)

start_server
run_clients "redis://127.0.0.1:$port"

echo open-sesame >"$work/password"
start_server --password-file "$work/password"
run_clients "redis://default:open-sesame@127.0.0.1:$port"
echo "clients: redis-cli, valkey-cli, redis_exporter, redis-py, node-redis, go-redis, Jedis, Lettuce and Spring Data Redis work"
