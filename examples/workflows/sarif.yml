# Sends breaks and lint findings to code scanning.
name: MCP contract

on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read
  pull-requests: write
  security-events: write

jobs:
  tools:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: npm ci && npm run build
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
      - run: mcp-evolution snapshot --check # The Action itself cannot see a stale snapshot.
      - uses: reaatech/mcp-evolution@v1
        with:
          client: anthropic,openai,gemini
          sarif-file: mcp-tools.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('mcp-tools.sarif') != '' }}
        with:
          sarif_file: mcp-tools.sarif
          category: mcp-evolution
