# Build it from the checkout's root: docker build --file deploy/Dockerfile --target daemon .

FROM debian:bookworm-slim AS build
WORKDIR /src
COPY . .
RUN bash dev package

# For the master and the workers. Python is there for streaming jobs.
FROM debian:bookworm-slim AS daemon
COPY --from=build /src/build/millrace_*.deb /tmp/
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
      /tmp/millrace_*.deb ca-certificates curl python3 tini unzip \
 && rm -rf /tmp/millrace_*.deb /var/lib/apt/lists/* \
 && usermod --uid 10001 millrace && groupmod --gid 10001 millrace \
 && install -d -o millrace -g millrace /data /run/millrace /var/cache/millrace /var/lib/millrace \
 && ln -s python3 /usr/bin/python
COPY deploy/entrypoint.sh /usr/local/lib/
ENV HOME=/var/cache/millrace XDG_CACHE_HOME=/var/cache XDG_STATE_HOME=/var/lib LANG=C.UTF-8 \
    MR_CREDENTIALS=/run/millrace/credentials MR_MASTER=master:7070 \
    MR_LISTEN=0.0.0.0:7070 MR_HTTP=0.0.0.0:8080 MR_SHUFFLE=0.0.0.0:7071
USER 10001:10001
WORKDIR /data
ENTRYPOINT ["sh", "/usr/local/lib/entrypoint.sh"]
CMD ["mr-worker"]

# Adds the compiler, for `mr-submit my_job.cc`.
FROM daemon AS client
USER root
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends g++ \
 && rm -rf /var/lib/apt/lists/*
USER 10001:10001
CMD ["mr-submit", "--help"]
