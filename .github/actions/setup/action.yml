name: Set up mcp-evolution
description: Put the released mcp-evolution binary on PATH, for steps such as `snapshot --check`

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        bash "${GITHUB_ACTION_PATH//\\//}/install" "$RUNNER_TEMP/mcp-evolution"
        echo "$RUNNER_TEMP/mcp-evolution" >> "$GITHUB_PATH"
