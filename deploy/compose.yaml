# DESK is the folder that holds edgesieve.toml and the data. See docs/deploy.md.
name: edgesieve

x-edgesieve: &edgesieve
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_DB: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?generate a password as docs/deploy.md shows}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, prefect]
      interval: 5s
      retries: 24

  # From the same Dockerfile, so that the server and its client have the same version of Prefect.
  prefect:
    <<: *edgesieve
    command: [prefect, server, start, --host, 0.0.0.0]
    environment:
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_PORT: "5432"
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: ${POSTGRES_PASSWORD}
      PREFECT_SERVER_API_AUTH_STRING: ${PREFECT_LOGIN:?generate a login as docs/deploy.md shows}
      PREFECT_API_AUTH_STRING: ${PREFECT_LOGIN}
      PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200,http://localhost:4200
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /tmp/ui
    ports:
      - 127.0.0.1:4200:4200
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:4200/api/health")
      interval: 10s
      start_period: 120s

  edgesieve:
    <<: *edgesieve
    user: ${DESK_OWNER:-1000:1000}
    environment:
      HOME: /tmp
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: ${PREFECT_LOGIN}
      EDGESIEVE_SMTP_PASSWORD: ${EDGESIEVE_SMTP_PASSWORD:-}
    volumes:
      - ${DESK:?name the folder that holds edgesieve.toml}:/desk
    depends_on:
      prefect: { condition: service_healthy }
    stop_grace_period: 30s

volumes:
  database:
