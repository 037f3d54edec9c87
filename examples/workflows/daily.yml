# What `init` writes beside node.yml.
# A dependency's new release can break the server without any pull request. This has a file of its
# own, because GitHub disables a scheduled workflow whole after 60 days without activity.
name: MCP daily probe

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  probe:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0 # The published release is held to the snapshot at its tag.
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          package-manager-cache: false
      - run: npm ci
      - run: npm run build
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
      - name: Probe the server
        run: mcp-evolution probe --packed
      - name: Probe the newest release
        if: ${{ !cancelled() }}
        run: mcp-evolution probe --published
      - name: Allow the sandbox
        if: runner.environment == 'github-hosted' && runner.os == 'Linux'
        run: sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Compare fresh dependencies with the locked ones
        run: mcp-evolution rehearse --packed --base-ref HEAD
