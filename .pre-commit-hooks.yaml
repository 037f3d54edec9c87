- id: mcp-evolution
  name: mcp-evolution check
  description: Fail on unacknowledged breaking changes and new lint errors in MCP tools
  entry: mcp-evolution check
  language: rust
  pass_filenames: false
  files: (\.(json|snap|ya?ml)|mcp-evolution\.toml|\.schema-breaking-allowed)$

- id: mcp-evolution-lint
  name: mcp-evolution lint
  description: Lint MCP tool snapshots
  entry: mcp-evolution lint
  language: rust
  files: (^|/)mcp-tools\.json$
