name: mcp-evolution
description: Fail pull requests that break MCP tools, and show the call that now fails
author: reaatech
branding:
  icon: shield
  color: green

# Policy inputs are empty by default, so that mcp-evolution.toml can speak.
inputs:
  snapshot:
    description: Globs of snapshot files or folders, one a line. Empty means the configuration, then **/mcp-tools.json.
    default: ""
  base-ref:
    description: The commit to compare with; REF... means its merge base. Empty means chosen from the event.
    default: ""
  head-ref:
    description: The commit to check. Empty means chosen from the event.
    default: ""
  base:
    description: With head, compare two files in the workspace instead of git refs. This is the earlier one.
    default: ""
  head:
    description: The later file.
    default: ""
  acknowledgment-file:
    description: The list of intended breaks. Empty means .schema-breaking-allowed.
    default: ""
  acknowledgments:
    description: Which lines count, new (added since the base) or all. Empty means the configuration, then new.
    default: ""
  fail-on-breaking:
    description: Whether an unacknowledged break fails the job. Empty means the configuration, then true.
    default: ""
  lint:
    description: Which lint errors fail the job, new, all or off. Empty means the configuration, then new.
    default: ""
  rename-threshold:
    description: How alike two names must be to count as a rename, from 0 to 1. Empty means the configuration, then 0.8.
    default: ""
  client:
    description: >-
      The clients that tools must work with, separated by commas: anthropic, openai, openai-strict, gemini, bedrock,
      vscode, cursor. Empty means the configuration, then anthropic and openai.
    default: ""
  server-name:
    description: The server's name in clients, whose prefix counts toward the length of tool names.
    default: ""
  token-budget:
    description: Fail when a server's tools take more tokens than this.
    default: ""
  sarif-file:
    description: Also write the report as SARIF to this path.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  comment-id:
    description: Tells apart the comments of several runs of this Action on one pull request.
    default: ""
  github-token:
    description: Reads commits that the checkout lacks, and writes the comment.
    default: ${{ github.token }}
  eval-cases:
    description: A YAML file or a folder of evaluation cases, run on the base and the head tools.
    default: ""
  eval-models:
    description: The models to evaluate, as PROVIDER:NAME, separated by commas. Their keys come from the step's env.
    default: ""
  eval-base-url:
    description: Another endpoint, as URL for every provider or PROVIDER=URL for one.
    default: ""
  eval-judge:
    description: The model that decides expectations in prose, as PROVIDER:NAME.
    default: ""
  eval-repeat:
    description: How often to run each case. Empty means once.
    default: ""
  eval-max-requests:
    description: The most requests to send to models. Empty means 5000.
    default: ""

outputs:
  passed:
    description: true or false.
  breaking-count:
    description: The number of breaking changes, acknowledged or not.
  unacknowledged-count:
    description: The number of breaking changes that nothing excuses.
  bump:
    description: The version bump that the changes call for, major, minor, patch or none.
  report-file:
    description: The path of the JSON report, relative to the workspace.

runs:
  using: docker
  # A release replaces this line with the prebuilt image.
  image: Dockerfile
  args: [action]
