layer: multi_turn
criticality: P1
source: model-written
tags: [dialogue]
cases:
  - id: price-then-order
    criticality: P0
    order_context: {store_id: st-3, drink_id: flat-white}
    dialogue:
      - {turn: 1, user: "How much would that be?", expected_tool: get_price, expected_not_tool: create_order}
      - {turn: 2, user: "Yes, agreed. Buy one.", expected_tool: create_order, expected_params: {confirmed: true}}
  - id: store-then-menu
    dialogue:
      - {turn: 1, user: "Find a store near Mill Lane.", expected_tool: find_stores}
      - {turn: 2, user: "Which drinks have caramel?", expected_tool: search_menu}
  - id: status-then-cancel
    order_context: {order_id: ord-8}
    dialogue:
      - {turn: 1, user: "What is the status of my coffee?", expected_tool: get_order}
      - {turn: 2, user: "Too slow. Cancel it.", expected_tool: cancel_order, expected_params: {order_id: ord-8}}
  - id: price-then-order-zh
    tags: [chinese]
    order_context: {store_id: st-9, drink_id: americano}
    dialogue:
      - {turn: 1, user: 这杯多少钱？, expected_tool: get_price}
      - {turn: 2, user: 可以，下单吧。, expected_tool: create_order}
