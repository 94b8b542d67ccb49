#!/usr/bin/env bash
# The modes of valkey-cli that an operator reaches for.
set -euo pipefail

cli() { valkey-cli --no-auth-warning -u "$REDIS_URL" "$@"; }
shows() { grep -qE -- "$1" <<<"$2" || { echo "valkey-cli: no '$1' in: $2" >&2; exit 1; }; }
# These modes never end by themselves.
first_lines() { { timeout 60 stdbuf -oL valkey-cli --no-auth-warning -u "$REDIS_URL" "${@:2}" || true; } | head -n "$1"; }

cli flushall >/dev/null
cli setrange big 99999 x >/dev/null
cli set small x >/dev/null
seq 300 | sed 's/.*/HSET hash field& value&\r/' | cli --pipe >/dev/null

big=$(cli --bigkeys)
shows 'Biggest string found .*big.* has 100000 bytes' "$big"
shows 'Biggest +hash found .*hash.* has 300 fields' "$big"
shows 'Biggest string found .*big.* has 10[0-9]{4} bytes' "$(cli --memkeys)"
shows '^big hash small$' "$(cli --scan | sort | xargs)"
shows '^3 +[0-9.]+[KMG] +[1-9]' "$(first_lines 3 --stat -i 0.1)"
shows '^[0-9]+ [0-9]+ [0-9.]+ [1-9][0-9]*$' "$(cli --latency --raw -i 0.2)"
shows 'SET.*key value \[NX\|XX\|IFEQ expected\] \[GET\] \[EX seconds\|' "$(cli help set)"
shows 'summary:.* Writes a string' "$(cli help set)"
shows 'CONFIG SET.*name value \[name value \.\.\.\]' "$(cli help config set)"
cli flushall >/dev/null
