probes:
  - {tool: list_allowed_directories}
  - {tool: list_directory, arguments: {path: .}}
  - {tool: directory_tree, arguments: {path: .}}
  - {tool: read_text_file, arguments: {path: notes.txt}}
  - {tool: get_file_info, arguments: {path: notes.txt}}
  - {tool: search_files, arguments: {path: ., pattern: notes}}
  - {tool: read_text_file, arguments: {path: none.txt}, fails: true}
