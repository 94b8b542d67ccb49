# Sourced: puts Valkey, Redis, Kvrocks, etcd and wrk on the PATH, installing those that are missing.

# Each gets a prefix of its own, because the packages of Valkey and Redis can claim the same file names.
# Valkey is pinned, because the differential check compares the texts of errors.
for spec in redis-server valkey-server=9.1 kvrocks etcd; do
  package=${spec%=*}
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tapekv-ci/$package
  [ -x "$prefix/bin/$package" ] || micromamba create -y -q -p "$prefix" -c conda-forge "$spec"
  PATH=$PATH:$prefix/bin
done
if ! command -v wrk >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq wrk >/dev/null
fi
