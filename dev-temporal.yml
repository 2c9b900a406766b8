# Temporal on PostgreSQL, its UI, and a database for the city's store. See docs/cluster.md.
#
#   GC_STORE_PASSWORD=... docker compose -f dev-temporal.yml up --detach
name: gascity

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  entrypoint: [/bin/sh, -ec]
  restart: on-failure:10

x-postgres: &postgres
  image: postgres:16.9
  healthcheck:
    # Over TCP, which is closed until the first start has finished setting up.
    test: [CMD, pg_isready, --host, 127.0.0.1]
    interval: 2s
    retries: 60

services:
  store:
    <<: *postgres
    environment:
      # The first start gives it to the city's role, and takes it from the superuser.
      POSTGRES_PASSWORD: ${GC_STORE_PASSWORD:?choose a password for the store}
    configs:
      - source: store-role
        target: /docker-entrypoint-initdb.d/role.sql
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["store:/var/lib/postgresql/data"]

  # It has no port on the host, so its password guards nothing.
  temporal-database:
    <<: *postgres
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: temporal
    configs:
      - source: visibility-database
        target: /docker-entrypoint-initdb.d/visibility.sql
    volumes: ["temporal:/var/lib/postgresql/data"]

  temporal-schema:
    <<: *temporal-tools
    depends_on:
      temporal-database: { condition: service_healthy }
    environment:
      SQL_PASSWORD: temporal
    command:
      - |
        tool="temporal-sql-tool --plugin postgres12 --ep temporal-database -p 5432 -u temporal"
        for part in temporal:temporal temporal_visibility:visibility; do
          $$tool --db "$${part%:*}" setup-schema -v 0.0
          $$tool --db "$${part%:*}" update-schema \
            -d "/etc/temporal/schema/postgresql/v12/$${part#*:}/versioned"
        done

  temporal:
    image: temporalio/server:1.31.0
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      BIND_ON_IP: 0.0.0.0
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: temporal-database
      POSTGRES_USER: temporal
      POSTGRES_PWD: temporal
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/gascity.yaml
    configs:
      - source: temporal-settings
        target: /etc/temporal/gascity.yaml
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60
    ports: ["127.0.0.1:7233:7233"]

  temporal-namespace:
    <<: *temporal-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - |
        until temporal operator cluster health; do sleep 1; done
        temporal operator namespace describe --namespace default ||
          temporal operator namespace create --namespace default --retention 24h

  temporal-ui:
    image: temporalio/ui:2.49.1
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]

configs:
  store-role:
    content: |
      \getenv password POSTGRES_PASSWORD
      CREATE ROLE gascity LOGIN PASSWORD :'password';
      CREATE DATABASE gascity OWNER gascity;
      ALTER ROLE postgres PASSWORD NULL;
  visibility-database:
    content: |
      CREATE DATABASE temporal_visibility;
  # As for the embedded server. By default a workflow gets its tasks at most 20 times a second.
  temporal-settings:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      history.transferProcessorMaxPollHostRPS: [{ value: 5000 }]
      history.timerProcessorMaxTimeShift: [{ value: 50ms }]
      history.maximumBufferedEventsBatch: [{ value: 3000 }]
      matching.numTaskqueueReadPartitions: [{ value: 1 }]
      matching.numTaskqueueWritePartitions: [{ value: 1 }]

volumes:
  store:
  temporal:
