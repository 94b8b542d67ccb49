# Sourced: makes a folder $work, and removes it at exit, after stopping the processes listed in $started.

work=$(mktemp -d)
started=()
clean_up() {
  for process in "${started[@]}"; do
    { kill "$process" && wait "$process"; } 2>/dev/null || true
  done
  rm -rf "$work"
}
trap clean_up EXIT

fail() {
  echo "$(basename "$0" .sh): $*" >&2
  tail -n 15 "$work"/*.log >&2
  exit 1
}
expect() { [[ $2 == $1 ]] || fail "expected '$1', got '$2'"; }
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    [ $SECONDS -lt $deadline ] || fail "waited in vain for: $*"
    sleep 0.5
  done
}

# Starts an empty server with the given options, and sets $port and $http_url.
start_server() {
  local folder
  folder=$(mktemp -d -p "$work")
  ./tapekv serve --data "$folder/data" --port 0 --http-port 0 "$@" >"$folder/log" 2>&1 &
  started+=($!)
  until grep -qs 'is ready' "$folder/log"; do
    kill -0 "${started[-1]}" 2>/dev/null || { cat "$folder/log" >&2; exit 1; }
    sleep 0.1
  done
  port=$(sed -n 's|.*tapekv://[^:]*:\([0-9]*\).*|\1|p' "$folder/log")
  http_url=$(grep -m1 'is ready' "$folder/log" | grep -o 'http://[^ ]*' || true) # None with TLS.
}
