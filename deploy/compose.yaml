# Everything on one machine. Only the page is published, and only on loopback: Kafka and
# Elasticsearch have no passwords here.
#   NAMYAB_SERVE_READ_TOKEN=... docker compose -f deploy/compose.yaml up -d
name: namyab

x-namyab: &namyab
  image: namyab
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  volumes:
    - ./namyab.toml:/etc/namyab/namyab.toml:ro
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-environment: &environment
  NAMYAB_CONFIG: /etc/namyab/namyab.toml
  NAMYAB_STORE: http://elasticsearch:9200/news

services:
  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.1.5
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test: [CMD, curl, -fs, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=4s"]
      interval: 10s
      retries: 30

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      # Also makes the topic, so that it is there before the worker starts.
      test:
        - CMD-SHELL
        - >-
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server localhost:9092
          --create --if-not-exists --topic articles --partitions 4
      interval: 60s
      start_period: 120s
      start_interval: 5s

  worker:
    <<: *namyab
    command: [watch, --listen, "0.0.0.0:9464"]
    restart: unless-stopped
    stop_grace_period: 90s
    environment:
      <<: *environment
      NAMYAB_KAFKA_BROKERS: kafka:9092
      NAMYAB_KAFKA_TOPICS: articles
    depends_on:
      elasticsearch: {condition: service_healthy}
      kafka: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:9464/readyz", timeout=5)
      interval: 15s
      start_period: 60s

  page:
    <<: *namyab
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    restart: unless-stopped
    environment:
      <<: *environment
      NAMYAB_SERVE_READ_TOKEN: ${NAMYAB_SERVE_READ_TOKEN:?choose one of 12 characters or more}
      NAMYAB_SERVE_EDIT_TOKEN: ${NAMYAB_SERVE_EDIT_TOKEN:-}
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      worker: {condition: service_healthy}  # which makes the store

  # docker compose -f deploy/compose.yaml run --rm reprocess
  reprocess:
    <<: *namyab
    profiles: [nightly]
    command: [reprocess]
    environment: *environment
    depends_on:
      elasticsearch: {condition: service_healthy}

volumes:
  elasticsearch:
  kafka:
