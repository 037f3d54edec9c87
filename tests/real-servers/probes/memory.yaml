probes:
  - tool: create_entities
    arguments: {entities: [{name: Ada, entityType: person, observations: [likes latte]}]}
    writes: true
  - {tool: search_nodes, arguments: {query: latte}, save: {who: /entities/0/name}}
  - {tool: open_nodes, arguments: {names: ["{{who}}"]}, expect: {entities: [{entityType: person}]}}
  - {tool: read_graph}
  - {tool: delete_entities, arguments: {entityNames: ["{{who}}"]}, writes: true}
