# The gate for a Python server. The freshness step fails when the committed snapshot is stale.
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
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install -r requirements.txt
      - run: pipx run --spec 'mcp-evolution>=1.1,<2' mcp-evolution snapshot --check -- python server.py
      - uses: reaatech/mcp-evolution@v1
