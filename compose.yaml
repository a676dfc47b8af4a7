# Put POSTGRES_PASSWORD (letters and digits), ERAWATCH_SECRETS_KEY and any other setting in .env, then: docker compose up
name: erawatch

x-erawatch: &erawatch
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: [{ path: .env, required: false }]
  environment:
    DATABASE_URL: postgresql://erawatch:${POSTGRES_PASSWORD:?set it in .env}@database/erawatch
    ERAWATCH_SECRETS_KEY: ${ERAWATCH_SECRETS_KEY:?set it in .env}
    ERAWATCH_URL: ${ERAWATCH_URL:-http://localhost:3000}
  # The session secret and the signing key.
  volumes: [keys:/data]
  depends_on:
    database: { condition: service_healthy }

services:
  web:
    <<: *erawatch
    command: [serve, --no-worker]
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      start_period: 30s

  worker:
    <<: *erawatch
    command: [worker]

  database:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    command: [postgres, -c, max_wal_size=2GB]
    environment:
      POSTGRES_USER: erawatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, erawatch]
      interval: 2s
      retries: 30

volumes:
  database:
  keys:
