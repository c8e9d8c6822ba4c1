#!/usr/bin/env bash
# A one-node Kafka broker on loopback, for development and tests. Needs Java 17 and Maven.
#
#   kafka.sh start|stop [DIR] [PORT]
#
# DIR keeps the broker's data and log across restarts; lines in DIR/extra.properties override
# the settings below. The controller listens on PORT + 1.
set -euo pipefail

VERSION=4.1.0
SERVICES=$(realpath -m "${NAMYAB_SERVICES:-.services}")
LIBS=$SERVICES/kafka-$VERSION
DIR=$(realpath -m "${2:-$SERVICES/kafka}")
PORT=${3:-9092}
JAVA=(java -Xmx384m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$LIBS/*")

install() {
  [[ -d $LIBS ]] && return
  mkdir -p "$SERVICES"
  local build
  build=$(mktemp -d "$SERVICES/build.XXXXXX")
  cat > "$build/pom.xml" <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>namyab</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>$VERSION</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
POM
  mvn -q -B -f "$build/pom.xml" -DoutputDirectory=libs \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies >&2
  mv -T "$build/libs" "$LIBS"
  rm -r "$build"
}

running() {
  # The command line tells our broker from a later process that got its number.
  [[ -f $DIR/pid ]] && ps -ww -o args= -p "$(cat "$DIR/pid")" | grep -qF "$DIR/server.properties"
}

start() {
  if running; then
    echo "Kafka is already running from $DIR" >&2
    return
  fi
  install
  mkdir -p "$DIR"
  cat > "$DIR/server.properties" <<PROPERTIES
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$((PORT + 1))
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:$PORT,CONTROLLER://127.0.0.1:$((PORT + 1))
log.dirs=$DIR/data
log.cleaner.dedupe.buffer.size=8388608
log.index.size.max.bytes=1048576
message.max.bytes=16777216
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
PROPERTIES
  [[ -f $DIR/extra.properties ]] && cat "$DIR/extra.properties" >> "$DIR/server.properties"
  if [[ ! -f $DIR/data/meta.properties ]]; then
    "${JAVA[@]}" kafka.tools.StorageTool format -t bmFteWFiLWRldmVsb3BlZA \
      -c "$DIR/server.properties" > "$DIR/log" 2>&1 || fail "could not format its storage"
  fi
  : > "$DIR/log"
  nohup "${JAVA[@]}" kafka.Kafka "$DIR/server.properties" >> "$DIR/log" 2>&1 < /dev/null &
  echo $! > "$DIR/pid"
  for _ in $(seq 600); do
    if grep -q "Kafka Server started" "$DIR/log"; then
      echo "Kafka is on 127.0.0.1:$PORT" >&2
      return
    fi
    sleep 0.3
    running || fail "ended as it started"
  done
  stop
  fail "did not start within three minutes"
}

stop() {
  running || return 0
  kill "$(cat "$DIR/pid")"
  for _ in $(seq 200); do
    running || break
    sleep 0.3
  done
  if running; then kill -9 "$(cat "$DIR/pid")"; fi
  rm "$DIR/pid"
}

fail() {
  tail -n 20 "$DIR/log" >&2
  echo "Kafka $1; its log is $DIR/log" >&2
  exit 1
}

case ${1:-} in
  start) start ;;
  stop) stop ;;
  *) echo "usage: $0 start|stop [DIR] [PORT]" >&2; exit 2 ;;
esac
