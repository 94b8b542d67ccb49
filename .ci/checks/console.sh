#!/usr/bin/env bash
# Uses the web console in headless Chromium, against real servers. Needs root, to mount a small disk.
# ONLY=PATTERN runs the tests whose names match. SCREENSHOTS=DIR keeps pictures, and CHART_MILLIS=60000 fills their charts.
set -euo pipefail
source .ci/start-server.sh

command -v chromium >/dev/null || { apt-get update -qq && apt-get install -qq -y chromium >/dev/null; }
npm install --prefix "$work" --silent --no-audit --no-fund playwright-core@1.66.1
cp .ci/console/*.mjs "$work"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
  -addext subjectAltName=IP:127.0.0.1 -keyout "$work/key.pem" -out "$work/cert.pem" 2>/dev/null
./tapekv --version >/dev/null # Builds, if need be.

# One process, so that the files share a browser and a server.
(cd "$work" && printf "import './%s';\n" *.test.mjs >all.mjs)
CHROMIUM=$(command -v chromium) WORK=$work NODE_EXTRA_CA_CERTS=$work/cert.pem \
  node --test-reporter=spec --test-name-pattern="${ONLY:-.}" "$work/all.mjs"
