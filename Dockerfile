# `watchpost serve`, with its data folder in the volume /data. docs/serve.md says how to run it.

# The runtime image needs the build image's C library, or a newer one.
ARG BUILD_IMAGE=rust:1.95-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path infra/cli --root /built && mkdir -p /volumes/data /volumes/backups

FROM ${RUNTIME_IMAGE}
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /built/bin/watchpost /usr/local/bin/
# A new volume takes its owner from the folder that it is mounted on.
COPY --from=build --chown=10001:10001 /volumes/ /
USER 10001:10001
ENV WATCHPOST_LISTEN=0.0.0.0:8080 WATCHPOST_DATA=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["watchpost", "healthcheck"]
ENTRYPOINT ["watchpost"]
CMD ["serve"]
