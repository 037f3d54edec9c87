name: MCP contract

on: [pull_request, merge_group]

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
{%- match toolchain %}
{%- when Toolchain::Npm | Toolchain::Pnpm | Toolchain::Yarn %}
      - uses: actions/setup-node@v6
        with:
          node-version: 24
{%- when Toolchain::Uv %}
      - uses: astral-sh/setup-uv@v7
{%- when Toolchain::Pip %}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
{%- when Toolchain::Go %}
      - uses: actions/setup-go@v6
        with:
          go-version-file: {{ self.path("go.mod") }}
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
{%- when Toolchain::Rust %}
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
{%- when Toolchain::Unknown %}
      # Install and build here whatever the server needs to start.
      - uses: reaatech/mcp-evolution/.github/actions/setup@v1
{%- endmatch %}
{%- if let Some(command) = build %}
      - run: {{ command }}
{%- if !folder.is_empty() %}
        working-directory: {{ self.path("") }}
{%- endif %}
{%- endif %}
      - name: The snapshot is fresh
        run: {{ self.runner() }} snapshot --check
{%- if !secrets.is_empty() %}
        env:
{%- for name in secrets %}
          {{ name }}: {{ "${{" }} secrets.{% if name.starts_with("GITHUB_") && name != "GITHUB_TOKEN" %}MCP_{% endif %}{{ name }} {{ "}}" }}
{%- endfor %}
{%- endif %}
      - uses: reaatech/mcp-evolution@v1
