#!/usr/bin/env bash
# Uses the web console in headless Chromium. SCREENSHOTS=DIR keeps pictures of it.
set -euo pipefail
source .ci/start-server.sh

command -v chromium >/dev/null || { apt-get update -qq && apt-get install -qq -y chromium >/dev/null; }
npm install --prefix "$work" --silent --no-audit --no-fund playwright-core@1.66.1
cp .ci/http/console.test.mjs "$work"

echo secret >"$work/password"
start_server --password-file "$work/password"
CHROMIUM=$(command -v chromium) HTTP_URL=$http_url PASSWORD=secret node --test-reporter=spec "$work/console.test.mjs"
