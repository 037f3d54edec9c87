name: MCP contract

on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

jobs:
  contract:
    runs-on: {{ workflow.runner.unwrap_or("ubuntu-latest") }}
{%- if workflow.runner.is_some() %}
    defaults:
      run:
        shell: bash
{%- endif %}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
{%- if workflow.is_rehearsed %}
          fetch-depth: 2 # The rehearsal builds the base too.
{%- endif %}
{%- for line in steps.lines() %}
      {{ line }}
{%- endfor %}
      - uses: {{ action }}/.github/actions/setup@v1
{%- if workflow.is_rehearsed %}
{%- for line in sandbox_step.lines() %}
      {{ line }}
{%- endfor %}
      - name: Rehearse every tool
        run: mcp-evolution rehearse --base-ref HEAD^1 --report mcp-rehearsal.json
        continue-on-error: true # The last step reports what it found, and gives the verdict.
{%- endif %}
      - name: Probe the server
        run: mcp-evolution probe{% if workflow.is_packed %} --packed{% endif %} --report mcp-probe.json
        continue-on-error: true # The last step reports what it found, and gives the verdict.
{%- if !secrets.is_empty() %}
        env:
{%- for line in secrets %}
          {{ line }}
{%- endfor %}
{%- endif %}
{%- if let Some(command) = vendor_capture %}
      # This step and the probe start other people's code, at the versions that the pull request names.
      - name: Capture what other people's servers list now
        run: {{ command }}
        continue-on-error: true # The probe has already reported a server that does not start.
{%- if !secrets.is_empty() %}
        env:
{%- for line in secrets %}
          {{ line }}
{%- endfor %}
{%- endif %}
{%- endif %}
{%- if workflow.runner.is_some() %}
      - run: mcp-evolution action # The Action's image runs only on Linux.
        if: {{ "${{ !cancelled() }}" }}
        env:
          INPUT_GITHUB_TOKEN: {{ "${{ github.token }}" }}
          INPUT_PROBE_REPORT: mcp-probe.json
{%- else %}
      - uses: {{ action }}@v1
        if: {{ "${{ !cancelled() }}" }} # Also after a failed build, so that no earlier comment stands.
        with:
{%- if workflow.is_rehearsed %}
          probe-report: |
            mcp-probe.json
            mcp-rehearsal.json
{%- else %}
          probe-report: mcp-probe.json
{%- endif %}
{%- endif %}
