# Reads SECRET_KEY, POSTGRES_PASSWORD and GOLDSMITH_URL from `.env`. See docs/deployment.md.

x-goldsmith: &goldsmith
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://goldsmith@postgres/goldsmith
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}  # Not in the URL, where a slash would break it.
    REDIS_URL: redis://redis
    SECRET_KEY: ${SECRET_KEY:?Set it in .env}
    GOLDSMITH_URL: ${GOLDSMITH_URL:?Set it in .env to the address that people will use}
    GOLDSMITH_PROXY: "*"  # Only this machine can reach the port, and Docker hides which address does.
    GOLDSMITH_OIDC_ISSUER: ${GOLDSMITH_OIDC_ISSUER:-}
    GOLDSMITH_OIDC_CLIENT_ID: ${GOLDSMITH_OIDC_CLIENT_ID:-}
    GOLDSMITH_OIDC_CLIENT_SECRET: ${GOLDSMITH_OIDC_CLIENT_SECRET:-}
    GOLDSMITH_OIDC_NAME: ${GOLDSMITH_OIDC_NAME:-}
    GOLDSMITH_OIDC_SIGN_UP: ${GOLDSMITH_OIDC_SIGN_UP:-}
    GOLDSMITH_PASSWORDS: ${GOLDSMITH_PASSWORDS:-}
    GOLDSMITH_WEB_PROCESSES: ${GOLDSMITH_WEB_PROCESSES:-2}
    GOLDSMITH_WORKER_THREADS: ${GOLDSMITH_WORKER_THREADS:-}
    GOLDSMITH_API_RATE: ${GOLDSMITH_API_RATE:-}
    GOLDSMITH_MAIL_URL: ${GOLDSMITH_MAIL_URL:-}
    GOLDSMITH_MAIL_FROM: ${GOLDSMITH_MAIL_FROM:-}

services:
  web:
    <<: *goldsmith
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    volumes: [backups:/data]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      # Past any HTTP proxy that Docker hands to its containers.
      test:
        - CMD
        - python
        - -c
        - from urllib.request import *; build_opener(ProxyHandler({})).open("http://127.0.0.1:8000/healthz")
      interval: 10s
      start_period: 2m

  worker:
    <<: *goldsmith
    command: [worker]
    scale: ${GOLDSMITH_WORKERS:-2}
    depends_on:
      web: { condition: service_healthy }  # It migrates the database.
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, goldsmith, worker, --check]
      interval: 1m
      start_period: 30s

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: goldsmith
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, goldsmith]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]  # It only wakes the workers. The jobs are in the database.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  backups:
  database:
