layer: param_mapping
criticality: P1
source: model-written
tags: [arguments]
cases:
  - id: price-large
    user_instruction: How much is the large one?
    order_context: {drink_id: latte}
    expected_tool: get_price
    expected_params: {drink_id: latte, size: large}
  - id: price-small
    user_instruction: What does a small cup cost?
    order_context: {drink_id: mocha}
    expected_tool: get_price
    expected_params: {drink_id: mocha, size: small}
  - id: price-large-zh
    tags: [chinese]
    user_instruction: 大杯的多少钱？
    order_context: {drink_id: latte}
    expected_tool: get_price
    expected_params: {size: large}
    trap: The enum is in English.
  - id: order-two-oat
    criticality: P0
    user_instruction: Yes, the total is fine. Buy 2 of them with oat milk.
    order_context: {store_id: st-3, drink_id: latte, quoted_price: 9.00}
    expected_tool: create_order
    expected_params: {store_id: st-3, quantity: 2, milk: oat, confirmed: true}
  - id: menu-limit
    criticality: P2
    user_instruction: List 3 teas from the menu.
    expected_tool: search_menu
    expected_params: {limit: 3}
  - id: cancel-known-order
    user_instruction: Cancel that, please.
    order_context: {order_id: ord-42}
    expected_tool: cancel_order
    expected_params: {order_id: ord-42}
