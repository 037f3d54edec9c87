# The gate for a Python server. The comment also says if the server does not start, or if its snapshot is stale.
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
      - run: pipx run --spec 'mcp-evolution>=1.2,<2' mcp-evolution probe --report probe.json -- python server.py
        continue-on-error: true # The next step gives the verdict.
      - uses: reaatech/mcp-evolution@v1
        with:
          probe-report: probe.json
