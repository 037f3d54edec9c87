"""A tiny MCP server without dependencies, to try the gate on: `mcp-evolution init -- python3 server.py`."""

import json
import sys

SEARCH = {
    "name": "search_menu",
    "description": 'Finds drinks by name. Use when the user asks "what do you have".',
    "inputSchema": {"type": "object", "properties": {"limit": {"type": "integer", "maximum": 100}}},
    "annotations": {"readOnlyHint": True},
}
RESULTS: dict[str, object] = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "coffee", "version": "1.0.0"},
    },
    "tools/list": {"tools": [SEARCH]},
    "tools/call": {"content": [{"type": "text", "text": "Espresso, latte"}]},
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = RESULTS.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
