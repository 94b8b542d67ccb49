#!/usr/bin/env bash
# Gives the cluster clients of redis-py and Lettuce nothing but a follower's URL. They must find the leader.
set -euo pipefail
source .ci/start-server.sh

# These members live too briefly to repay the optimizing compiler.
export JAVA_OPTS=${JAVA_OPTS:--XX:TieredStopAtLevel=1}

clients=$work/clients
cp -r .ci/clients "$clients"
python3 -m venv "$clients/python/venv"
"$clients/python/venv/bin/pip" install -q --disable-pip-version-check -r "$clients/python/requirements.txt"

# Below the range that the system hands out by itself.
TCP_PORT=17901 HTTP_PORT=17911 RAFT_PORT=17921 scripts/local-cluster.sh "$work" >"$work/cluster.log" 2>&1 &
started+=($!)
eventually grep -q 'Ctrl-C stops' "$work/cluster.log"
port_of() { awk -v role="$1" '$3 == role { split($2, address, ":"); print address[2]; exit }' "$work/cluster.log"; }
LEADER_PORT=$(port_of leader)
FOLLOWER_URL=redis://127.0.0.1:$(port_of follower)
export LEADER_PORT FOLLOWER_URL

cd "$clients"
python/venv/bin/python -W error python/redis_py_cluster_test.py
mvn -B -q -ntp -f java/pom.xml test -Dtest=LettuceClusterTest
echo "cluster-clients: the cluster clients of redis-py and Lettuce work"
