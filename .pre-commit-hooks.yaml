- id: mcp-evolution
  name: mcp-evolution check
  description: Fail on unacknowledged breaking changes and new lint errors in an MCP server
  entry: mcp-evolution check
  language: python
  pass_filenames: false
  files: (\.(json|snap|ya?ml)|mcp-evolution\.toml|\.schema-breaking-allowed(\.d/.*)?)$

- id: mcp-evolution-lint
  name: mcp-evolution lint
  description: Lint MCP snapshots
  entry: mcp-evolution lint
  language: python
  files: (^|/)mcp-tools\.json$
