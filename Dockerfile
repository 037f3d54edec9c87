ARG BUILDER=docker.io/library/rust:1.95-bookworm

FROM ${BUILDER} AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY src src
COPY templates templates
COPY examples/aliases examples/aliases
# Slower to build, but smaller.
ENV CARGO_PROFILE_RELEASE_LTO=fat CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1
# With an explicit target, the flags spare build scripts and macros, which cannot be static.
# Packed relocations save a megabyte.
RUN target="$(rustc --print host-tuple)" \
    && RUSTFLAGS='-C target-feature=+crt-static -C link-arg=-Wl,-z,pack-relative-relocs' \
       cargo build --release --locked --target "$target" \
    && mkdir -p /image/etc/ssl/certs \
    && cp "target/$target/release/mcp-evolution" /image/ \
    && cp /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ \
    && echo 'hosts: files dns' > /image/etc/nsswitch.conf

# No USER: the runner's mounts are writable only by root.
FROM scratch
LABEL org.opencontainers.image.source="https://github.com/reaatech/mcp-evolution" \
      org.opencontainers.image.description="The pull-request gate for MCP servers" \
      org.opencontainers.image.licenses="MIT"
COPY --from=build /image/ /
ENTRYPOINT ["/mcp-evolution"]
