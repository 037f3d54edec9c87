probes:
  - tool: search_menu
    arguments: {query: latte}
    save: {drink: /drinks/0/id}
  - tool: get_price
    arguments: {drink_id: "{{drink}}"}
    expect: {cents: 350}
  - tool: get_price
    arguments: {drink_id: none}
    fails: true
