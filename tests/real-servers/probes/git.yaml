probes:
  - {tool: git_status, arguments: {repo_path: .}}
  - {tool: git_log, arguments: {repo_path: .}}
  - {tool: git_show, arguments: {repo_path: ., revision: HEAD}}
  - {tool: git_diff_unstaged, arguments: {repo_path: .}}
  - {tool: git_branch, arguments: {repo_path: ., branch_type: local}}
  - {tool: git_show, arguments: {repo_path: ., revision: none}, fails: true}
