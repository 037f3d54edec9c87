# A dependency's new release breaks fresh installs without any pull request. This notices within a day.
name: MCP package

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
      - run: npm ci && npm run build
      - run: mcp-evolution probe --packed
