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
{%- if workflow.is_published %}
          fetch-depth: 0 # The published release is held to the snapshot at its tag.
{%- endif %}
{%- for line in steps.lines() %}
      {{ line }}
{%- endfor %}
      - uses: {{ action }}/.github/actions/setup@v1
      - name: Probe the server
        run: mcp-evolution probe{% if workflow.is_packed || workflow.has_dependencies %} --packed{% endif %}
{%- if !secrets.is_empty() %}
        env:
{%- for line in secrets %}
          {{ line }}
{%- endfor %}
{%- endif %}
{%- if workflow.is_published %}
      - name: Probe the newest release
        if: {{ "${{ !cancelled() }}" }}
        run: mcp-evolution probe --published
{%- if !secrets.is_empty() %}
        env:
{%- for line in secrets %}
          {{ line }}
{%- endfor %}
{%- endif %}
{%- endif %}
{%- if workflow.is_rehearsed && workflow.has_dependencies %}
{%- for line in sandbox_step.lines() %}
      {{ line }}
{%- endfor %}
      - name: Compare fresh dependencies with the locked ones
        run: mcp-evolution rehearse --packed --base-ref HEAD
{%- endif %}
