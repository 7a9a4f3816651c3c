# Three nodes over PostgreSQL and Redis, on ports 8081 to 8083 of this machine.
#
#   (umask 077; printf 'POSTGRES_PASSWORD=%s\nTIERFEED_JWT_SECRET=%s\n' \
#     $(openssl rand -hex 16) $(openssl rand -hex 32) > .env)
#   docker compose up --build --wait
#   docker compose exec node1 tierfeed token --user alice

x-node: &node
  build: .
  environment:
    TIERFEED_DB: postgres://tierfeed:${POSTGRES_PASSWORD:?see the top of compose.yaml}@postgres:5432/tierfeed
    TIERFEED_REDIS: redis://redis:6379
    TIERFEED_BLOBS: /blobs
    TIERFEED_JWT_SECRET: ${TIERFEED_JWT_SECRET:?see the top of compose.yaml}
  volumes:
    - blobs:/blobs
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  restart: unless-stopped

services:
  node1:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]
  node2:
    <<: *node
    ports: ["127.0.0.1:8082:8080"]
  node3:
    <<: *node
    ports: ["127.0.0.1:8083:8080"]

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: tierfeed
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of compose.yaml}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image first runs a set-up server that has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tierfeed]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # Redis holds only caches, so it saves nothing and evicts freely.
  redis:
    image: redis:7-alpine
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped

volumes:
  blobs:
  postgres:
