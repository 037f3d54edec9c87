# The gate for a Node server. The comment also says if the server does not start, or if its snapshot is stale.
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
      - run: npx --yes mcp-evolution@1 probe --report probe.json -- node build/server.js
        continue-on-error: true # The next step gives the verdict.
      - uses: reaatech/mcp-evolution@v1
        with:
          probe-report: probe.json
