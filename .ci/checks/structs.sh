#!/usr/bin/env bash
# A Maven project elsewhere, depending only on structs, runs the example of docs/structs.md with no JVM flags: on the
# default JDK and on the newest, set up as that page says. So does a Gradle project.
set -euo pipefail
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS MAVEN_OPTS

# The Nth block of a language in the page.
documented() { awk -v fence="\`\`\`$1" -v wanted="$2" '/^```$/ { on = 0 } on; $0 == fence && ++seen == wanted { on = 1 }' "$root/docs/structs.md"; }
maven() { mvn -B -q -ntp -Dmaven.repo.local="$work/repository" "$@"; }

# Install into a copy of the local repository, so that the real one gains nothing.
cp -al ~/.m2/repository "$work/repository" 2>/dev/null || { rm -rf "$work/repository" && cp -a ~/.m2/repository "$work/repository"; }
rm -rf "$work/repository/dev/tapekv"
cd "$work"
install=org.apache.maven.plugins:maven-install-plugin:3.2.0:install-file
maven $install -Dfile="$root/pom.xml" -DpomFile="$root/pom.xml"
maven $install -Dfile="$(ls "$root"/structs/target/structs-*[0-9].jar)" -DpomFile="$root/structs/pom.xml"

run_example() { # JDK PLUGIN
  export JAVA_HOME=$1
  cd "$(mktemp -d -p "$work")"
  mkdir -p src/main/java
  documented java 1 >src/main/java/Example.java
  cat >src/main/java/InAFile.java <<'JAVA'
import dev.tapekv.structs.StructArray;
import java.nio.file.Path;

public class InAFile {
    public static void main(String[] args) throws Exception {
        try (var file = StructArray.open(Path.of("prices"), PriceUpdateStruct.TYPE, 1000);
                var memory = StructArray.allocate(PriceUpdateStruct.TYPE, 1000)) {
            memory.get(1).quantity(file.get(999).quantity() + 1);
            System.out.print(file.get(999).copyFrom(memory.get(1)).quantity());
        }
    }
}
JAVA
  cat >pom.xml <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>example</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>$(documented xml 1)</dependencies>
  <build><plugins>$2</plugins></build>
</project>
POM
  maven org.apache.maven.plugins:maven-compiler-plugin:3.16.0:compile \
    org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies
  if ls target/dependency | grep analytics; then exit 1; fi

  local java=("$JAVA_HOME/bin/java" -cp 'target/classes:target/dependency/*')
  # Standard error too: the example must print no warning.
  diff <(echo 'PriceUpdate[instrument=Instrument[mnemonic=BMW, id=13], quantity=100, price=99.5]') <("${java[@]}" Example 2>&1)
  diff <(printf 12) <("${java[@]}" InAFile && "${java[@]}" InAFile)
  echo "The example runs on $JAVA_HOME."
}

default_jdk=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")}
newest_jdk=$(for release in /usr/lib/jvm/*/release; do
  printf '%s %s\n' "$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$release")" "$(dirname "$release")"
done | sort -n | tail -n 1 | cut -d' ' -f2-)

run_example "$default_jdk" ""
run_example "$newest_jdk" "$(documented xml 2)"

gradle_home=${XDG_CACHE_HOME:-$HOME/.cache}/tapekv-ci/gradle
[ -x "$gradle_home/bin/gradle" ] || micromamba create -y -q -p "$gradle_home" -c conda-forge --no-deps gradle
cd "$(mktemp -d -p "$work")"
mkdir -p src/main/java
documented java 1 >src/main/java/Example.java
{ echo 'plugins { application }' && documented kotlin 1 && echo 'application { mainClass = "Example" }'; } >build.gradle.kts
JAVA_HOME=$default_jdk "$gradle_home/bin/gradle" -q --no-daemon -Dmaven.repo.local="$work/repository" run | grep 'mnemonic=BMW, id=13'
echo "The example runs with Gradle."
