name: mcp-evolution
description: Fail pull requests that break an MCP server, and show the call that now fails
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
      vscode, cursor, kimi, claude-directory, openai-directory. Empty means the configuration, then anthropic and
      openai.
    default: ""
  server-name:
    description: The server's name in clients, whose prefix counts toward the length of tool names.
    default: ""
  token-budget:
    description: Fail when a server's tools take more tokens than this.
    default: ""
  select:
    description: Run only these lint rules or groups (spec, portability, text, design), separated by commas.
    default: ""
  ignore:
    description: Leave out these lint rules or groups, separated by commas.
    default: ""
  tools:
    description: For a consumer, the names or globs of the only items that count, one a line.
    default: ""
  calls:
    description: Globs of files with recorded calls, one a line. Each break then says how many it would fail.
    default: ""
  references:
    description: Globs of files that name tools, one a line. Empty means the configuration, then the usual agent files.
    default: ""
  probe-report:
    description: The files that `probe --report` and `rehearse --report` wrote in earlier steps, one on each line. Their findings join the comment and the verdict.
    default: ""
  version-file:
    description: Fail when the version in this file rose less than the changes need.
    default: ""
  check-version:
    description: Whether to do the same with the version-file of each server in the configuration.
    default: "false"
  today:
    description: The date that sunsets are held against, as YYYY-MM-DD. Empty means today in UTC.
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
  eval-max-tokens:
    description: The most tokens in one reply of a model.
    default: ""
  eval-max-replies:
    description: The most replies that are scored for each turn. Empty means 5, and 3 in a dialogue.
    default: ""
  eval-system-prompt:
    description: A file with the system prompt for cases that have none.
    default: ""
  eval-openai-api:
    description: responses or chat. Empty means responses at OpenAI's own address, and chat elsewhere.
    default: ""

outputs:
  passed:
    description: true or false.
  breaking-count:
    description: The number of breaking changes, acknowledged or not.
  unacknowledged-count:
    description: The number of breaking or gated changes that nothing excuses.
  bump:
    description: The version bump that the changes call for, major, minor, patch or none.
  report-file:
    description: The path of the JSON report, relative to the workspace.

runs:
  using: docker
  # A release replaces this line with the prebuilt image.
  image: Dockerfile
  args: [action]
