FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release && .ci/notices > THIRD-PARTY-NOTICES

FROM debian:bookworm-slim
# Roots for routers with public certificates, ssh for jump hosts, and zones for maintenance windows.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates openssh-client tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 65532 --create-home --no-log-init mikromcp \
    && install --directory --owner mikromcp --mode 0700 /home/mikromcp/.mikromcp /state
COPY --from=build /source/target/release/mikromcp /usr/local/bin/
COPY --from=build /source/LICENSE-* /source/THIRD-PARTY-NOTICES /usr/share/doc/mikromcp/
USER 65532
WORKDIR /state
ENTRYPOINT ["mikromcp"]
