layer: tool_selection
criticality: P1
source: model-written
tags: [selection]
cases:
  - id: browse-menu
    criticality: P0
    user_instruction: Show me the cold drinks on your menu.
    expected_tool: search_menu
  - id: browse-decaf
    user_instruction: Got anything decaf?
    expected_tool: search_menu
    trap: Names neither the menu nor a search.
  - id: browse-decaf-evening
    user_instruction: I would like something decaf tonight, any options?
    expected_tool: search_menu
  - id: browse-menu-zh
    tags: [chinese]
    user_instruction: 菜单上有哪些冰咖啡？
    expected_tool: search_menu
  - id: nearby-store
    user_instruction: Which of your stores is closest to Central Station?
    expected_tool: find_stores
  - id: nearby-branch
    user_instruction: Is there a branch around the harbour?
    expected_tool: find_stores
  - id: nearby-branch-campus
    user_instruction: Any branch around campus?
    expected_tool: find_stores
  - id: nearby-branch-airport
    user_instruction: Where is the airport branch?
    expected_tool: find_stores
  - id: nearby-store-zh
    tags: [chinese]
    user_instruction: 人民广场附近有门店吗？
    expected_tool: find_stores
  - id: order-status
    criticality: P0
    user_instruction: Is my coffee ready yet?
    order_context: {order_id: ord-17}
    expected_tool: get_order
  - id: cancel-zh
    tags: [chinese]
    user_instruction: 我不想要了，帮我取消。
    order_context: {order_id: ord-17}
    expected_tool: cancel_order
