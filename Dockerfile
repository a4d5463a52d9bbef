# The builder's glibc may be no newer than the runtime's.
ARG BUILDER_IMAGE=docker.io/library/rust:1.95-slim-bookworm
ARG RUNTIME_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${RUNTIME_IMAGE} AS base

FROM ${BUILDER_IMAGE} AS build
WORKDIR /build

# The dependencies alone, so that this layer outlives changes to the source.
COPY Cargo.toml Cargo.lock ./
RUN mkdir src \
    && echo 'fn main() {}' > src/main.rs \
    && cargo build --release --locked \
    && rm -r src

COPY docs/paddle-policy.yml docs/
COPY examples examples
COPY src src
# Copied files keep their times, and cargo would take them to be older than the empty program.
RUN touch src/main.rs && cargo build --release --locked

# The base has sh and cat, which GitLab and Jenkins need. There is no USER or WORKDIR: GitHub's runner
# needs root, and sets the folder itself. Any other uid works too.
FROM base
LABEL org.opencontainers.image.title="opgate" \
      org.opencontainers.image.description="An approval gate for the public interface of operator libraries and Python packages" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY LICENSE /usr/share/doc/opgate/LICENSE
COPY --from=build /build/target/release/opgate /usr/local/bin/opgate
ENTRYPOINT ["/usr/local/bin/opgate"]
CMD ["--help"]
