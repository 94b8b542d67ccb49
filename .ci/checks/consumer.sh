#!/usr/bin/env bash
# After `mvn install`, from this checkout and from a clone, Maven projects elsewhere run the README's Java snippets on the
# default JDK and on the newest one. Nothing is installed into the user's own Maven repository.
set -euo pipefail
root=$PWD
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || { kill "$server"; wait "$server" || true; }; rm -rf "$work"' EXIT

default_jdk=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")}
newest_jdk=$(for release in /usr/lib/jvm/*/release; do
  printf '%s %s\n' "$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$release")" "$(dirname "$release")"
done | sort -n | tail -n 1 | cut -d' ' -f2-)

repository=$work/repository
cp -al ~/.m2/repository "$repository" 2>/dev/null || { rm -rf "$repository"; cp -a ~/.m2/repository "$repository"; }
maven() { mvn -B -q -Dmaven.repo.local="$repository" "$@"; }

# block FILE HEADING LANGUAGE N: the Nth code block in that language under that heading.
block() {
  awk -v heading="## $2" -v fence="\`\`\`$3" -v wanted="$4" '
    /^## / { here = $0 == heading }
    /^```$/ { inside = 0 }
    inside
    here && $0 == fence { inside = ++count == wanted }' "$root/$1"
}

# project NAME DEPENDENCIES: builds what is in $work/NAME/src/main/java with $JAVA_HOME.
project() {
  cat >"$work/$1/pom.xml" <<EOF
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>consumer</groupId>
  <artifactId>$1</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>$2</dependencies>
</project>
EOF
  (cd "$work/$1" && rm -rf target data extras &&
    maven org.apache.maven.plugins:maven-compiler-plugin:3.16.0:compile \
      org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies)
}

# run NAME ARGUMENTS...: prints all that the program says.
run() { (cd "$work/$1" && "$JAVA_HOME/bin/java" -cp 'target/classes:target/dependency/*' "${@:2}" 2>&1); }

# expect PATTERN TEXT
expect() {
  # shellcheck disable=SC2053
  [[ $2 == $1 ]] || { printf 'with %s, expected: %s\nbut got: %s\n' "$JAVA_HOME" "$1" "$2" >&2; exit 1; }
}

./tapekv serve --data "$work/served" --bind 127.0.0.1 --port 0 --http-port 0 >"$work/server.log" 2>&1 &
server=$!
until url=$(grep -o 'tapekv://[0-9.:]*' "$work/server.log"); do
  kill -0 "$server" || { server=; cat "$work/server.log"; exit 1; }
  sleep 0.2
done

mkdir -p "$work"/{embedded,client,http}/src/main/java
block README.md Java java 1 >"$work/embedded/src/main/java/Visit.java"
block README.md Java java 2 | sed "s|tapekv://127.0.0.1:7777|$url|" >"$work/client/src/main/java/Count.java"
grep -q "$url" "$work/client/src/main/java/Count.java"
cp .ci/checks/consumer/Extras.java "$work/embedded/src/main/java"
cp .ci/checks/consumer/Extras.java "$work/http/src/main/java"
kvserver=$(block README.md Java xml 1)
read -r -d '' -a fst_flags < <(block docs/codecs.md 'FST and Fory' text 1) || true
hits=0

run_the_readme() {
  for JAVA_HOME in "$default_jdk" "$newest_jdk"; do
    export JAVA_HOME
    project embedded "$kvserver"
    expect 'User?name=Ada, visits=1]' "$(run embedded Visit)"
    expect 'User?name=Ada, visits=2]' "$(run embedded Visit)"
    project client "${kvserver/kvserver/kvclient}"
    expect $((++hits)) "$(run client Count)"
  done
}

install() {
  rm -rf "$repository/dev/tapekv"
  JAVA_HOME=$default_jdk maven install -pl kvserver -am "$@"
}

install -DskipTests
for module in structs kvclient kvserver; do
  ls "$repository/dev/tapekv/$module"/*/*-{sources,javadoc}.jar >/dev/null
done
run_the_readme

# What is optional stays away, and is asked for clearly.
expect 'jspecify-*.jar kvclient-*.jar' "$(ls "$work/client/target/dependency" | xargs)"
expect 2 "$(ls "$work/client/target/dependency" | wc -l)"
expect '' "$(ls "$work/embedded/target/dependency" | grep -E 'undertow|ratis|picocli|fory|chronicle|slf4j|lua' || true)"
expect "fst: *${fst_flags[*]}*fory: *needs org.apache.fory:fory-core*http: *undertow*" "$(run embedded Extras)"
project http "$kvserver$(block docs/java.md Embedded xml 1)"
for JAVA_HOME in "$default_jdk" "$newest_jdk"; do
  expect '*fst: User?name=Ada*http: hello' "$(run http "${fst_flags[@]}" Extras)"
done

git clone -q "file://$root" "$work/clone"
(cd "$work/clone" && install -Dquick -Dmaven.test.skip)
run_the_readme
