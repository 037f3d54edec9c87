- id: mcp-evolution
  name: mcp-evolution check
  description: Fail on unacknowledged breaking changes and new lint errors in an MCP server
  entry: mcp-evolution check
  language: python
  pass_filenames: false
  files: (\.(json|snap|ya?ml)|mcp-evolution\.toml|\.schema-breaking-allowed(\.d/.*)?)$

- id: mcp-evolution-lint
  name: mcp-evolution lint
  description: Fail on lint errors that the branch introduces
  entry: mcp-evolution check --fail-on-breaking false
  language: python
  pass_filenames: false
  files: (^|/)mcp-tools\.json$

- id: mcp-evolution-fresh
  name: mcp-evolution snapshot --check
  description: Start each configured server, and fail if its snapshot is stale
  entry: mcp-evolution snapshot --check
  language: python
  pass_filenames: false
