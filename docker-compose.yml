# One container on SQLite:   docker compose up
# Replicas on PostgreSQL:    docker compose --profile plant up proxy     (see docs/deployment.md)

x-brinell: &brinell
  build: .
  image: brinell
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  stop_grace_period: 30s

x-plant: &plant
  <<: *brinell
  profiles: [plant]
  volumes: ["plant:/data"]
  environment:
    BRINELL_DATABASE_URL: postgresql://brinell:${POSTGRES_PASSWORD:-}@postgres/brinell
    BRINELL_MQTT_URL: mqtt://mosquitto
    BRINELL_NOTIFY_URLS: ${BRINELL_NOTIFY_URLS:-}
    BRINELL_PUBLIC_URL: ${BRINELL_PUBLIC_URL:-http://127.0.0.1:8080}
    BRINELL_START_WORKER: "false"

services:
  brinell:
    <<: *brinell
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]
    environment:
      BRINELL_NOTIFY_URLS: ${BRINELL_NOTIFY_URLS:-}
      BRINELL_PUBLIC_URL: ${BRINELL_PUBLIC_URL:-http://127.0.0.1:8000}

  api:
    <<: *plant
    deploy: { replicas: 2 }
    depends_on:
      postgres: { condition: service_healthy }
      mosquitto: { condition: service_started }

  worker:
    <<: *plant
    command: [worker]
    healthcheck: { disable: true }
    deploy: { replicas: 2 }
    depends_on:
      postgres: { condition: service_healthy }

  proxy:
    image: nginx:1.28-alpine
    profiles: [plant]
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on: [api, worker]

  postgres:
    image: postgres:17-alpine
    profiles: [plant]
    restart: unless-stopped
    environment:
      POSTGRES_USER: brinell
      # It refuses to start without one. Put POSTGRES_PASSWORD, letters and digits, into .env.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, brinell]
      interval: 3s
      retries: 20

  mosquitto:
    image: eclipse-mosquitto:2
    profiles: [plant]
    restart: unless-stopped
    ports: ["127.0.0.1:1883:1883"]
    volumes: ["./deploy/mosquitto.conf:/mosquitto/config/mosquitto.conf:ro"]

volumes:
  data:
  plant:
  postgres:
