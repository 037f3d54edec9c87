# Releases the version in Cargo.toml. The tags point at a commit beside main whose action.yml names the prebuilt image.
name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

env:
  IMAGE: ghcr.io/reaatech/mcp-evolution

jobs:
  test:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: .ci/run

  linux:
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
      - name: Build the image, and take the binary from it
        env:
          ARCH: ${{ matrix.arch }}
          GH_TOKEN: ${{ github.token }}
        run: |
          tag="$IMAGE:$GITHUB_SHA-$ARCH"
          docker build --tag "$tag" .
          docker run --rm -v "$PWD:/repo" -w /repo/examples/coffee "$tag" check --base previous.json --head mcp-tools.json
          docker cp "$(docker create "$tag"):/mcp-evolution" "mcp-evolution-$(uname -s)-$(uname -m)"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push "$tag"
      - uses: actions/upload-artifact@v4
        with:
          name: linux-${{ matrix.arch }}
          path: mcp-evolution-Linux-*

  macos:
    needs: test
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 build --release --locked
          cp target/release/mcp-evolution "mcp-evolution-$(uname -s)-$(uname -m)"
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: mcp-evolution-Darwin-*

  publish:
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Read the version
        run: |
          version=v$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if git ls-remote --exit-code --tags origin "$version"; then
            echo "::error::$version is already released. Raise the version in Cargo.toml."
            exit 1
          fi
          printf 'VERSION=%s\nMAJOR=%s\n' "$version" "${version%%.*}" >> "$GITHUB_ENV"
      - name: Publish the image for both architectures
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker buildx imagetools create --tag "$IMAGE:$VERSION" --tag "$IMAGE:$MAJOR" \
            "$IMAGE:$GITHUB_SHA-amd64" "$IMAGE:$GITHUB_SHA-arm64"
      - name: Tag a commit that uses the image
        run: |
          digest=$(docker buildx imagetools inspect "$IMAGE:$VERSION" --format '{{json .Manifest}}' | jq -er .digest)
          sed -i "s|^  image: Dockerfile$|  image: docker://$IMAGE@$digest|" action.yml
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit --message "Release $VERSION" action.yml
          git push origin "HEAD:refs/tags/$VERSION"
      - name: Publish the binaries
        working-directory: dist
        run: |
          sha256sum mcp-evolution-* > SHA256SUMS
          gh release create "$VERSION" --verify-tag --generate-notes mcp-evolution-* SHA256SUMS
      # Last, so that users of the major tag never meet a release without its binaries.
      - name: Move the major tag
        run: git push --force origin "HEAD:refs/tags/$MAJOR"
