probes:
  - {tool: search_menu, arguments: {query: latte}, save: {drink: /drinks/0/id}}
  - {tool: search_menu, arguments: {query: tea}, expect: {drinks: []}}
  - {tool: get_price, arguments: {drink_id: "{{drink}}"}, expect: {cents: 350}}
  - {tool: get_price, arguments: {drink_id: none}, fails: true}
  - {tool: get_price, fails: true}
  - {tool: get_stock}
  - {prompt: plan}
  - {resource: "coffee://menu", expect: latte}
  - {resource: "coffee://none", fails: true}
