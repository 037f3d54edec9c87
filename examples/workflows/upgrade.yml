# What `init --from .mcp.json` writes for someone else's server. It reviews each new version in that file.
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
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          package-manager-cache: false
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
      - name: Probe the server
        run: mcp-evolution probe --report mcp-probe.json
        continue-on-error: true # The last step reports what it found, and gives the verdict.
      # This step and the probe start other people's code, at the versions that the pull request names.
      - name: Capture what other people's servers list now
        run: mcp-evolution snapshot --server memory
        continue-on-error: true # The probe has already reported a server that does not start.
      - uses: reaatech/mcp-evolution@v1
        if: ${{ !cancelled() }} # Also after a failed build, so that no earlier comment stands.
        with:
          probe-report: mcp-probe.json
