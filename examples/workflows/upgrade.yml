# For a team that uses other people's servers: reviews each new version in .mcp.json. `init --from` writes this.
name: Review MCP upgrades

on:
  pull_request:
  merge_group:
  schedule:
    - cron: "17 5 * * *" # A dependency's new release can break the server without any pull request.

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
      - name: Probe the servers
        run: mcp-evolution probe --report mcp-probe.json
        continue-on-error: true # The last step reports what it found, and gives the verdict.
      # This step and the probe start other people's code, at the versions that the pull request names.
      - name: Capture what other people's servers list now
        run: mcp-evolution snapshot --server memory --server browser
        continue-on-error: true # The probe has already reported a server that does not start.
      - uses: reaatech/mcp-evolution@v1
        with:
          probe-report: mcp-probe.json
