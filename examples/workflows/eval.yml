# Also runs evaluation cases on the base and the head tools, and fails on a regression.
name: MCP contract

on: pull_request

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
      - run: npm ci && npm run build
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
      - run: mcp-evolution snapshot --check # The Action itself cannot see a stale snapshot.
      - uses: reaatech/mcp-evolution@v1
        with:
          eval-cases: cases
          eval-models: openai:gpt-6-sol
          eval-max-requests: 500
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
