# What `init -- uv run server.py` writes for a Python script.
name: MCP contract

on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

jobs:
  contract:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 2 # The rehearsal builds the base too.
      - uses: astral-sh/setup-uv@v7
      - run: uv sync
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
      - name: Allow the sandbox
        if: runner.environment == 'github-hosted' && runner.os == 'Linux'
        run: sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Rehearse every tool
        run: mcp-evolution rehearse --base-ref HEAD^1 --report mcp-rehearsal.json
        continue-on-error: true # The last step reports what it found, and gives the verdict.
      - name: Probe the server
        run: mcp-evolution probe --report mcp-probe.json
        continue-on-error: true # The last step reports what it found, and gives the verdict.
      - uses: reaatech/mcp-evolution@v1
        if: ${{ !cancelled() }} # Also after a failed build, so that no earlier comment stands.
        with:
          probe-report: |
            mcp-probe.json
            mcp-rehearsal.json
