# Kafka, Redis, a consumer and the analyst's page on one machine. See docs/operations.md.
name: samestory

x-samestory: &samestory
  build: .
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-settings: &settings
  SAMESTORY_BROKERS: kafka:19092
  SAMESTORY_STATE: redis://redis:6379

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_NUM_PARTITIONS: ${PARTITIONS:-1}
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "127.0.0.1:9092"]
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 60s

  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory-policy, noeviction,
              --auto-aof-rewrite-min-size, 1gb, --rdbcompression, "no"]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 3s
      retries: 5
      start_period: 120s

  consumer:
    <<: *samestory
    command: [consume, --input, articles, --output, decisions, --metrics-host, 0.0.0.0, --metrics-port, "9100"]
    environment: *settings
    depends_on:
      kafka: {condition: service_healthy}
      redis: {condition: service_healthy}
    # Docker picks the host's port, so that `--scale consumer=3` works.
    ports: ["127.0.0.1::9100"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9100/healthz')"]
      interval: 15s
      timeout: 5s
      start_period: 120s

  serve:
    <<: *samestory
    # It listens beyond its container's loopback, which takes a token: SAMESTORY_TOKEN=... docker compose --profile page up
    profiles: [page]
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      SAMESTORY_TOKEN: ${SAMESTORY_TOKEN:-}
    depends_on:
      redis: {condition: service_healthy}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["page:/home/samestory/.local/state"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      timeout: 5s
      start_period: 120s

volumes:
  kafka:
  redis:
  page:
