# Releases the version in Cargo.toml everywhere. After a failure, run it again: what is already out is skipped.
# The tags point at a commit of their own, whose action.yml names the prebuilt image.
# docs/releasing.md has the checklist for the first release.
name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

defaults:
  run:
    shell: bash

env:
  IMAGE: ghcr.io/reaatech/mcp-evolution

jobs:
  test:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.version.outputs.version }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: One version never comes from two commits
        id: version
        run: |
          version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if git fetch --depth 2 origin "refs/tags/v$version" && [ "$(git rev-parse FETCH_HEAD^)" != "$GITHUB_SHA" ]; then
            echo "::error::$version was released from another commit. Run that release again, or raise the version."
            exit 1
          fi
          echo "version=$version" >> "$GITHUB_OUTPUT"
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: .ci/run

  binary:
    needs: test
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, asset: Linux-x86_64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, asset: Linux-aarch64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, asset: Darwin-x86_64 }
          - { runner: macos-15, target: aarch64-apple-darwin, asset: Darwin-arm64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, asset: Windows-x86_64.exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      ASSET: dist/mcp-evolution-${{ matrix.asset }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - name: Build the wheel, and take the binary from its build
        run: |
          tags=()
          case $RUNNER_OS in
            Linux) tags=(--compatibility manylinux2014 musllinux_1_1) && export "CC_${TARGET//-/_}=musl-gcc" ;;
            Windows) suffix=.exe && export RUSTFLAGS='-C target-feature=+crt-static' ;;
          esac
          .ci/pypi/prepare
          (cd .ci/pypi && pipx run --spec 'maturin>=1.9,<2' maturin build --release --target "$TARGET" --out ../../dist/wheels "${tags[@]}")
          cp "target/$TARGET/release/mcp-evolution${suffix:-}" "$ASSET"
          "$ASSET" check --base examples/coffee/previous.json --head examples/coffee/mcp-tools.json \
            --acknowledgment-file examples/coffee/.schema-breaking-allowed
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          overwrite: true

  image:
    needs: test
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, arch: amd64 }
          - { runner: ubuntu-24.04-arm, arch: arm64 }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - env:
          ARCH: ${{ matrix.arch }}
          GH_TOKEN: ${{ github.token }}
        run: |
          tag="$IMAGE:$GITHUB_SHA-$ARCH"
          docker build --tag "$tag" .
          docker run --rm -v "$PWD:/repo" -w /repo/examples/coffee "$tag" check --base previous.json --head mcp-tools.json
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push "$tag"
          # A new package may be private, and a pull with a login would not show that.
          docker logout ghcr.io
          docker image rm "$tag"
          if ! docker pull "$tag"; then
            echo "::error::$IMAGE cannot be pulled without a login. Make the package public, and run the release again."
            exit 1
          fi

  # First of all that publishes: its tag ties the version to this commit.
  github:
    needs: [test, binary, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      TAG: v${{ needs.test.outputs.version }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Publish the image, and tag a commit that uses it
        run: |
          if git ls-remote --exit-code --tags origin "$TAG"; then exit; fi
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx imagetools create --tag "$IMAGE:$TAG" "$IMAGE:$GITHUB_SHA-amd64" "$IMAGE:$GITHUB_SHA-arm64"
          digest=$(docker buildx imagetools inspect "$IMAGE:$TAG" --format '{{json .Manifest}}' | jq -er .digest)
          sed -i "s|^  image: Dockerfile$|  image: docker://$IMAGE@$digest|" action.yml
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit --message "Release $TAG" action.yml
          git push origin "HEAD:refs/tags/$TAG"
      - name: Publish the binaries
        working-directory: dist
        run: |
          gh release view "$TAG" > /dev/null || gh release create "$TAG" --draft --verify-tag --generate-notes
          if [ "$(gh release view "$TAG" --json isDraft --jq .isDraft)" = false ]; then exit; fi
          sha256sum mcp-evolution-* > SHA256SUMS
          gh release upload "$TAG" --clobber mcp-evolution-* SHA256SUMS
          gh release edit "$TAG" --draft=false

  npm:
    needs: [test, github]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Publish the platforms, and then the launcher that needs them
        run: python3 .ci/npm/build.py dist packages && .ci/npm/publish packages

  pypi:
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/wheels
          skip-existing: true

  crate:
    needs: [test, github]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # The first version is published by hand, before crates.io can trust this workflow.
      - name: Look for the crate
        id: crate
        working-directory: ${{ runner.temp }}
        env:
          VERSION: ${{ needs.test.outputs.version }}
        run: cargo info "mcp-evolution@$VERSION" || echo 'is-missing=true' >> "$GITHUB_OUTPUT"
      - if: steps.crate.outputs.is-missing
        uses: rust-lang/crates-io-auth-action@v1
        id: login
      - if: steps.crate.outputs.is-missing
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.login.outputs.token }}
        run: cargo publish --locked

  # Last, so that users of the major tag and of `pre-commit autoupdate` never meet a release that is partly out.
  announce:
    needs: [test, npm, pypi, crate]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      TAG: v${{ needs.test.outputs.version }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Move the major tags
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx imagetools create --tag "$IMAGE:${TAG%%.*}" "$IMAGE:$TAG"
          git push --force origin "refs/tags/$TAG:refs/tags/${TAG%%.*}"
      - name: Merge the tag into main
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          .ci/merge-tag "$TAG"
