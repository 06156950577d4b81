# Needs REDIS_PASSWORD, SCRAPYD_PASSWORD and SEARXNG_SECRET in .env; see docs/deploying.md.
# Any LACEWING_ setting can go there too. Without LACEWING_API_KEYS, the API prints a key once.
name: lacewing

x-lacewing: &lacewing
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - path: .env
      required: false
  environment:
    LACEWING_REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}@redis:6379/0
    LACEWING_STORE_URL: ${LACEWING_STORE_URL:-file:///data/store}
    LACEWING_SEARXNG_URL: ${LACEWING_SEARXNG_URL:-http://searxng:8080}
    LACEWING_SCRAPYD_URL: ${LACEWING_SCRAPYD_URL:-http://127.0.0.1:${SCRAPYD_PORT:-6800}}
  volumes:
    - data:/data
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *lacewing
    command: ["serve", "--host", "0.0.0.0", "--workers", "0"]
    ports:
      - 127.0.0.1:${PORT:-8000}:8000

  # One process a container: add more with `--scale worker=N`.
  worker:
    <<: *lacewing
    command: ["worker", "--workers", "1"]
    shm_size: 1gb
    deploy:
      replicas: 2
    healthcheck:
      test: ["CMD", "lacewing", "worker", "--check"]
      interval: 30s
      start_period: 30s

  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - &redis-password ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
    environment:
      REDISCLI_AUTH: *redis-password
    volumes:
      - redis:/data
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 24

  # Whoever has its password can run code here, so it gets no key or data of the server's.
  scrapyd:
    build: .
    restart: unless-stopped
    entrypoint: ["tini", "--", "scrapyd"]
    command: ["--pidfile="]
    shm_size: 1gb
    environment:
      SCRAPYD_BIND_ADDRESS: 0.0.0.0
      SCRAPYD_USERNAME: lacewing
      SCRAPYD_PASSWORD: ${SCRAPYD_PASSWORD:?set SCRAPYD_PASSWORD in .env}
      LACEWING_ALLOW_NETWORKS:
      LACEWING_CONTACT:
      LACEWING_HOST_CONCURRENCY:
      LACEWING_HOST_RATES:
      LACEWING_HOST_RPS:
      LACEWING_PROXY_DNS:
      LACEWING_PROXY_URL:
      LACEWING_SITES_PATH:
      LACEWING_SITE_ORIGINS:
      LACEWING_USER_AGENT:
    volumes:
      - scrapyd:/home/lacewing/.scrapyd
    ports:
      - 127.0.0.1:${SCRAPYD_PORT:-6800}:6800
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fsS --noproxy '*' -u "lacewing:$$SCRAPYD_PASSWORD" 127.0.0.1:6800/daemonstatus.json
      interval: 30s
      start_period: 30s

  searxng:
    image: searxng/searxng:latest
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set SEARXNG_SECRET in .env}
    configs:
      - source: searxng
        target: /etc/searxng/settings.yml
    healthcheck:
      test: ["CMD", "wget", "-q", "--spider", "http://127.0.0.1:8080/healthz"]
      interval: 30s
      start_period: 30s

configs:
  searxng:
    content: |
      use_default_settings: true
      server:
        limiter: false
      search:
        formats: [html, json]

volumes:
  data:
  redis:
  scrapyd:
