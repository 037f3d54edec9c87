ARG BUILDER=docker.io/library/rust:1.95-bookworm

FROM ${BUILDER} AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY src src
COPY templates templates
# Slower to link, but smaller and faster.
ENV CARGO_PROFILE_RELEASE_LTO=fat
# With 16 KiB slices, mimalloc fits a typical diff into one huge page instead of three. ARM's pages can be larger.
# Reserving 128 MiB at a time, not 1 GiB, leaves room for the stacks under `ulimit -v`.
ENV CFLAGS_x86_64_unknown_linux_gnu="-DMI_SEGMENT_SLICE_SHIFT=14 -DMI_DEFAULT_ARENA_RESERVE=131072 -DMI_SKIP_COLLECT_ON_EXIT"
# With an explicit target, the flags spare build scripts and macros, which cannot be static.
# hot.ld puts the code of a diff side by side, by its v0 names. GNU ld, the linker on ARM, is too slow at it.
RUN target="$(rustc --print host-tuple)" \
    && case "$target" in x86_64-*) layout="-Clink-arg=-Wl,-T,$PWD/src/hot.ld" ;; *) layout= ;; esac \
    && RUSTFLAGS='-C target-feature=+crt-static -C relocation-model=static -C symbol-mangling-version=v0' \
       cargo rustc --release --locked --target "$target" --bin mcp-evolution -- $layout \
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
