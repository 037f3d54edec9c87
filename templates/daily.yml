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
{%- for line in steps.lines() %}
      {{ line }}
{%- endfor %}
      - uses: {{ action }}/.github/actions/setup@v1
      - name: Probe the server
        run: mcp-evolution probe{% if is_packed %} --packed{% endif %}
{%- if !secrets.is_empty() %}
        env:
{%- for line in secrets %}
          {{ line }}
{%- endfor %}
{%- endif %}
{%- if is_rehearsed && is_packed %}
{%- for line in sandbox_step.lines() %}
      {{ line }}
{%- endfor %}
      - name: Compare fresh dependencies with the locked ones
        run: mcp-evolution rehearse --packed --base-ref HEAD
{%- endif %}
