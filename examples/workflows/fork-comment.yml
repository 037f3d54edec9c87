# Comments on pull requests from forks, whose own runs may not. Keep the gate on `pull_request` as it is.
# This runs from the default branch. It takes nothing from the fork's run, and starts none of the fork's code.
name: MCP contract comment

on:
  workflow_run:
    workflows: [MCP contract]
    types: [completed]

permissions:
  contents: read
  pull-requests: write

jobs:
  comment:
    if: github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The pull request's own run shows the verdict as its check.
      - uses: reaatech/mcp-evolution@v1
        continue-on-error: true
