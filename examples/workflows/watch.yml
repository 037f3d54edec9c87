# For a consumer: fails when someone else's server breaks the tools that you use, as vendor/tools.json recorded them.
name: Watch an MCP server

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  watch:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
      - run: mcp-evolution snapshot --url https://mcp.example.com/mcp --output live-tools.json
        env:
          MCP_TOKEN: ${{ secrets.MCP_TOKEN }}
      - uses: reaatech/mcp-evolution@v1
        with:
          base: vendor/tools.json
          head: live-tools.json
          tools: |
            search
            get_*
          lint: "off"
