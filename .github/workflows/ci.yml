name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo test --locked
      - name: Capture a server through npx, which is a .cmd file on Windows
        run: cargo run -- snapshot --output - --timeout 180 -- npx --yes @modelcontextprotocol/server-everything@2026.8.31 stdio

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: .ci/packages

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Gate the example server
        uses: ./
        with:
          snapshot: examples/coffee/mcp-tools.json
          acknowledgment-file: examples/coffee/.schema-breaking-allowed
      - name: Compare its two versions without the acknowledgments
        id: unacknowledged
        continue-on-error: true
        uses: ./
        with:
          base: examples/coffee/previous.json
          head: examples/coffee/mcp-tools.json
          comment: false
          comment-id: unacknowledged
      - name: That must have failed
        env:
          OUTCOME: ${{ steps.unacknowledged.outcome }}
          BUMP: ${{ steps.unacknowledged.outputs.bump }}
        run: test "$OUTCOME $BUMP" = "failure major"
