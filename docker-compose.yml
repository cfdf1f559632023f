# echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
# docker compose up --build --detach --wait
# docker compose exec web benchsite link admin --create-user --admin
# Other settings go in .env too: see docs/settings.md.

x-benchsite: &benchsite
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  environment:
    DATABASE_URL: postgres://benchsite:${POSTGRES_PASSWORD:?set it in .env}@db:5432/benchsite
    REDIS_URL: redis://redis:6379/0
    # With no value here, each is passed on if .env sets it.
    BENCHSITE_ACCOUNT_MAIL_RATE:
    BENCHSITE_ALLOWED_HOSTS:
    BENCHSITE_CACHE_MB:
    BENCHSITE_COMMENT_RATE:
    BENCHSITE_EXPORT_RATE:
    BENCHSITE_HSTS_SUBDOMAINS:
    BENCHSITE_HUGE_UPLOADS_AT_ONCE:
    BENCHSITE_JOB_LEASE_SECONDS:
    BENCHSITE_JOB_LIMIT_SECONDS:
    BENCHSITE_JOB_NICE:
    BENCHSITE_JOB_SWEEP_SECONDS:
    BENCHSITE_LARGE_VIEW_RATE:
    BENCHSITE_LOG_FORMAT:
    BENCHSITE_LOG_LEVEL:
    BENCHSITE_MAX_ARCHIVE_MB:
    BENCHSITE_MAX_FOLDER_MB:
    BENCHSITE_MAX_ATTACHMENT_MB:
    BENCHSITE_MAX_BLOCKS:
    BENCHSITE_MAX_COLUMNS:
    BENCHSITE_MAX_COMMENT_CHARACTERS:
    BENCHSITE_MAX_EXPRESSION_DEPTH:
    BENCHSITE_MAX_EXPRESSION_PARTS:
    BENCHSITE_MAX_FACETS:
    BENCHSITE_MAX_FILES:
    BENCHSITE_MAX_FILE_CELLS:
    BENCHSITE_MAX_FILE_MB:
    BENCHSITE_MAX_IRREGULAR_CELLS:
    BENCHSITE_MAX_IRREGULAR_LINES:
    BENCHSITE_MAX_PATTERN_CHARACTERS:
    BENCHSITE_MAX_REPLY_DEPTH:
    BENCHSITE_MAX_REPORT_CELLS:
    BENCHSITE_MAX_REPORT_KB:
    BENCHSITE_MAX_TABLE_CELLS:
    BENCHSITE_MAX_WORKBOOK_CELLS:
    BENCHSITE_MAX_YAML_DEPTH:
    BENCHSITE_METRICS_TOKEN:
    BENCHSITE_NEWCOMERS_INVITED_BY:
    BENCHSITE_OIDC_CLIENT_ID:
    BENCHSITE_OIDC_CLIENT_SECRET:
    BENCHSITE_OIDC_ISSUER:
    BENCHSITE_OIDC_NAME:
    BENCHSITE_OIDC_SIGN_UP:
    BENCHSITE_PICTURE_RATE:
    BENCHSITE_PREVIEW_RATE:
    BENCHSITE_PROXIES:
    BENCHSITE_PUBLIC_URL:
    BENCHSITE_RESET_RATE:
    BENCHSITE_SEARCH_RATE:
    BENCHSITE_SECRET_KEY:
    BENCHSITE_SIGN_IN_CLIENT_RATE:
    BENCHSITE_SIGN_IN_RATE:
    BENCHSITE_SIGN_UP:
    BENCHSITE_SIGN_UP_RATE:
    BENCHSITE_STOP_SECONDS:
    BENCHSITE_UPLOAD_WAIT_SECONDS:
    BENCHSITE_WEBHOOK_NETWORKS:
    EMAIL_FROM:
    EMAIL_URL:
  volumes:
    - site:/data

services:
  db:
    image: postgres:17
    command: [postgres, -c, max_connections=200] # for up to five workers
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: benchsite
      POSTGRES_DB: benchsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    networks: [backend]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first, temporary server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=benchsite]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    networks: [backend]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  web:
    <<: *benchsite
    command:
      - sh
      - -c
      - benchsite migrate && exec gunicorn --config=python:benchsite.gunicorn --bind=0.0.0.0:8000
    networks: [default, backend]
    ports:
      - ${BENCHSITE_BIND:-127.0.0.1}:${BENCHSITE_PORT:-8000}:8000
    depends_on:
      db: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - python
        - -P
        - -c
        # Not through the `http_proxy` that Docker may set.
        - from urllib.request import *; build_opener(ProxyHandler({})).open("http://127.0.0.1:8000/readyz", timeout=8)
      interval: 10s
      timeout: 10s
      start_period: 2m

  worker:
    <<: *benchsite
    command: [benchsite, worker]
    cpu_shares: 256 # a quarter of the web's claim on busy cores; `nice` has no effect between containers
    networks: [default, backend] # it sends the email
    depends_on:
      web: {condition: service_healthy} # it has migrated the database
    healthcheck:
      test:
        - CMD-SHELL
        - celery --broker "$$REDIS_URL" inspect ping --timeout 5 --destination "celery@$$(uname -n)"
      interval: 30s
      timeout: 20s
      start_period: 1m

networks:
  # PostgreSQL and Redis are only here: no published port, and no route to the outside.
  backend:
    internal: true

volumes:
  postgres:
  redis:
  site:
