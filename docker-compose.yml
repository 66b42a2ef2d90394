# A master and three workers, which see ./data (or the folder that MR_DATA names) as /data.
#
#   docker compose up --build --detach
#   docker compose run --rm client mr-submit wordcount --input sample --output counts
#
# docs/deploying.md says more.

name: millrace

x-container: &container
  build: &build
    context: .
    dockerfile: deploy/Dockerfile
    target: daemon
  # Only until the entry point has become the owner of /data, so that the results are yours.
  user: root
  working_dir: /data

x-data: &data
  type: bind
  source: ${MR_DATA:-./data}
  target: /data
  bind:
    create_host_path: false

x-health: &health
  interval: 2s
  timeout: 10s
  retries: 5
  start_period: 60s

x-after-master: &after-master
  master:
    condition: service_healthy

services:
  master:
    <<: *container
    command: mr-master
    environment:
      MR_PUBLIC_URL: http://127.0.0.1:${MR_PAGE_PORT:-8080}
    ports:
      - 127.0.0.1:${MR_PAGE_PORT:-8080}:8080
    volumes:
      - *data
      - state:/var/lib/millrace
      - credentials:/run/millrace
    healthcheck:
      <<: *health
      test: [CMD, curl, --silent, --fail, --noproxy, "*", "http://127.0.0.1:8080/healthz"]
    restart: unless-stopped

  worker:
    <<: *container
    command: mr-worker
    deploy:
      replicas: 3
    depends_on: *after-master
    volumes:
      - *data
      - credentials:/run/millrace:ro
      - /var/cache/millrace # Its own work folder.
    healthcheck:
      <<: *health
      # Any answer will do, even the refusal of a request with no token.
      test: [CMD, curl, --silent, --insecure, --noproxy, "*", "https://127.0.0.1:7071/"]
    restart: unless-stopped

  client:
    <<: *container
    build:
      <<: *build
      target: client
    profiles: [client]
    command: mr-submit --help
    depends_on: *after-master
    volumes:
      - *data
      - credentials:/run/millrace:ro
      - compiled-jobs:/var/cache/millrace

volumes:
  state:
  credentials:
  compiled-jobs:
