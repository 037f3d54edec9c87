probes:
  - tool: search
    arguments: {title: Emma}
    save: {found: /books/0/title}
  - tool: search
    arguments: {title: "{{found}}"}
    expect: {total: 1}
