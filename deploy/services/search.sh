#!/usr/bin/env bash
# A one-node search server on loopback, without security, for development and tests.
#
#   search.sh start|stop [DIR] [PORT]
#
# NAMYAB_SEARCH_ENGINE is elasticsearch (the default; from Maven, with conda-forge's Java) or
# opensearch (from conda-forge). Both are installed once, into NAMYAB_SERVICES. DIR keeps the
# server's data and log across restarts; lines in DIR/extra.yml override the settings below.
# NAMYAB_SEARCH_JAVA replaces the Java options, which favour a quick start over speed.
set -euo pipefail

ELASTICSEARCH=9.1.5
ELASTICSEARCH_SHA256=44d43090e4e17147500ed1601c1f5688ba9a4806c8111e2367f2953235335dd9
OPENSEARCH=3.5
ENGINE=${NAMYAB_SEARCH_ENGINE:-elasticsearch}
SERVICES=$(realpath -m "${NAMYAB_SERVICES:-.services}")
DIR=$(realpath -m "${2:-$SERVICES/search-$ENGINE}")
PORT=${3:-9200}
JAVA_OPTIONS=${NAMYAB_SEARCH_JAVA:--Xms768m -Xmx768m -XX:TieredStopAtLevel=1}

from_conda() {
  [[ -f $1/installed ]] && return
  need micromamba
  micromamba create -q -y -p "$1" -c conda-forge "$2" >&2
  touch "$1/installed"
}

install_elasticsearch() {
  JAVA_HOME=$SERVICES/java/lib/jvm
  SERVER=$SERVICES/elasticsearch-$ELASTICSEARCH
  from_conda "$SERVICES/java" openjdk=25
  [[ -d $SERVER ]] && return
  need mvn
  local build
  build=$(mktemp -d "$SERVICES/build.XXXXXX")
  # Elastic's own build with the core modules only, which are all that namyab uses.
  (cd "$build" && mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
    "-Dartifact=org.elasticsearch.distribution.integ-test-zip:elasticsearch:$ELASTICSEARCH:zip" \
    -DoutputDirectory=. >&2)
  sha256sum --check --quiet <<< "$ELASTICSEARCH_SHA256  $build/elasticsearch-$ELASTICSEARCH.zip"
  (cd "$build" && "$JAVA_HOME/bin/jar" xf ./*.zip)
  chmod +x "$build"/*/bin/*
  mkdir -p "$build/elasticsearch-$ELASTICSEARCH"/{plugins,logs}
  mv -T "$build/elasticsearch-$ELASTICSEARCH" "$SERVER"
  rm -r "$build"
}

install_opensearch() {
  JAVA_HOME=$SERVICES/opensearch-$OPENSEARCH/lib/jvm
  SERVER=$SERVICES/opensearch-$OPENSEARCH/libexec/opensearch
  from_conda "$SERVICES/opensearch-$OPENSEARCH" "opensearch=$OPENSEARCH"
  mkdir -p "$SERVER"/{plugins,logs,extensions}
}

configure() {
  mkdir -p "$DIR"/{config,data,logs,tmp}
  cp "$SERVER/config/log4j2.properties" "$DIR/config"
  # The stock options write logs and dumps into the installation, which servers share.
  grep -vE 'gc\.log|HeapDump|ErrorFile|^-Xm[sx]' "$SERVER/config/jvm.options" \
    > "$DIR/config/jvm.options"
  touch "$DIR/extra.yml"
  {
    cat "$DIR/extra.yml"
    echo
    cat <<YAML
discovery.type: single-node
network.host: 127.0.0.1
http.port: $PORT
transport.port: 0
path.data: "$DIR/data"
path.logs: "$DIR/logs"
cluster.routing.allocation.disk.threshold_enabled: false
YAML
    if [[ $ENGINE == elasticsearch ]]; then echo "xpack.security.enabled: false"; fi
  } | awk -F: 'NF && !seen[$1]++' > "$DIR/config/$ENGINE.yml"
}

# Neither server runs as root.
choose_user() {
  AS_USER=()
  [[ $(id -u) == 0 ]] || return 0
  AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)
  if "${AS_USER[@]}" test -x "$SERVER/bin/$ENGINE" -a -x "$(dirname "$DIR")"; then
    chown -R 65534:65534 "$DIR"
  else
    # Under a folder that only root may enter, root takes another number in a user namespace.
    AS_USER=(unshare --user --map-user=1000 --map-group=1000)
    "${AS_USER[@]}" true || die "set NAMYAB_SERVICES and DIR to folders that any user can reach"
    chown -R 0:0 "$DIR"
  fi
}

running() {
  # The command line tells our server from a later process that got its number.
  [[ -s $DIR/pid ]] && ps -ww -o args= -p "$(cat "$DIR/pid")" | grep -qF "tmpdir=$DIR/tmp"
}

start() {
  if running; then
    echo "The search server is already running from $DIR" >&2
    return
  fi
  if (: < "/dev/tcp/127.0.0.1/$PORT") 2> /dev/null; then die "port $PORT is taken"; fi
  mkdir -p "$SERVICES"
  "install_$ENGINE"
  configure
  choose_user
  rm -f "$DIR/pid"
  : > "$DIR/log"
  local prefix=ES
  if [[ $ENGINE == opensearch ]]; then prefix=OPENSEARCH; fi
  cd "$DIR"
  "${AS_USER[@]}" env -u JAVA_HOME -u JAVA_TOOL_OPTIONS "${prefix}_JAVA_HOME=$JAVA_HOME" \
    "${prefix}_PATH_CONF=$DIR/config" "${prefix}_TMPDIR=$DIR/tmp" \
    "${prefix}_JAVA_OPTS=$JAVA_OPTIONS" CLI_JAVA_OPTS=-XX:TieredStopAtLevel=1 \
    setsid "$SERVER/bin/$ENGINE" -p "$DIR/pid" >> "$DIR/log" 2>&1 < /dev/null &
  local launcher=$!
  for _ in $(seq 1000); do
    if grep -qE 'recovered \[[0-9]+\] indices' "$DIR/log" && grep -q '\] started' "$DIR/log"; then
      echo "$ENGINE is on 127.0.0.1:$PORT" >&2
      return
    fi
    sleep 0.3
    kill -0 "$launcher" 2> /dev/null || running || fail "ended as it started"
  done
  stop
  fail "did not start within five minutes"
}

stop() {
  running || return 0
  local pid
  pid=$(cat "$DIR/pid")
  kill "$pid"
  for _ in $(seq 300); do
    # A server that has ended but that nobody has reaped has no command line.
    ps -ww -o args= -p "$pid" | grep -qF "tmpdir=$DIR/tmp" || return 0
    sleep 0.2
  done
  kill -9 "$pid"
}

need() {
  command -v "$1" > /dev/null || die "$1 is needed to install $ENGINE"
}

fail() {
  tail -n 20 "$DIR/log" >&2
  die "$ENGINE $1; its log is $DIR/log"
}

die() {
  echo "search.sh: $1" >&2
  exit 1
}

[[ $ENGINE =~ ^(elasticsearch|opensearch)$ ]] || die "$ENGINE is not elasticsearch or opensearch"
case ${1:-} in
  start) start ;;
  stop) stop ;;
  *) echo "usage: $0 start|stop [DIR] [PORT]" >&2; exit 2 ;;
esac
