# The gate for a Node server. The freshness step fails when the committed snapshot is stale.
name: MCP contract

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
      - run: npx --yes mcp-evolution@1 snapshot --check -- node build/server.js
      - uses: reaatech/mcp-evolution@v1
