# The gate for a Node server. The freshness step fails when the committed snapshot is stale.
name: MCP tools

on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: write

jobs:
  tools:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci && npm run build
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
      - run: mcp-evolution snapshot --check -- node build/server.js
      - uses: reaatech/mcp-evolution@v1
