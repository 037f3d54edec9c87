"""A tiny MCP server without dependencies. Its orders go to a web API. Try `mcp-evolution probe` in this folder."""

import json
import os
import sys
import urllib.request
from typing import Any

Json = dict[str, Any]

DRINKS: list[Json] = [{"id": "d-1", "name": "espresso", "cents": 250}, {"id": "d-2", "name": "latte", "cents": 350}]
BY_ID: Json = {
    "type": "object",
    "properties": {"drink_id": {"type": "string", "description": "The drink, from search_menu"}},
    "required": ["drink_id"],
}
NOTE: Json = {"type": "string", "description": "A wish for the barista"}
TOOLS: list[Json] = [
    {
        "name": "search_menu",
        "description": 'Finds drinks by name. Use when the user asks "what do you have".',
        "inputSchema": {
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "A part of the name", "examples": ["latte"]},
                "limit": {"type": "integer", "description": "The most drinks to return", "maximum": 100},
            },
        },
        "annotations": {"readOnlyHint": True},
    },
    {
        "name": "get_price",
        "description": "Returns the price of one drink. Fails for an unknown drink.",
        "inputSchema": BY_ID,
        "outputSchema": {"type": "object", "properties": {"cents": {"type": "integer"}}, "required": ["cents"]},
        "annotations": {"readOnlyHint": True},
    },
    {
        "name": "create_order",
        "description": "Orders one drink. Fails for an unknown drink.",
        "inputSchema": BY_ID | {"properties": BY_ID["properties"] | {"note": NOTE}},
    },
]


def text(words: str) -> Json:
    return {"content": [{"type": "text", "text": words}]}


def create_order(arguments: Json) -> Json:
    order = {"drink": arguments["drink_id"], "note": arguments.get("note")}
    headers = {"Authorization": f"Bearer {os.environ.get('COFFEE_KEY')}", "Content-Type": "application/json"}
    request = urllib.request.Request("https://api.coffee.example/v1/orders", json.dumps(order).encode(), headers)
    try:
        urllib.request.urlopen(request, timeout=10).close()
    except OSError as error:
        return text(f"The order was not placed: {error}") | {"isError": True}
    return text("It is on its way.")


def call(name: str, arguments: Json) -> Json:
    if name == "create_order":
        return create_order(arguments)
    if name == "search_menu":
        found = [drink for drink in DRINKS if arguments.get("query", "") in drink["name"]]
        drinks = [{"id": drink["id"], "name": drink["name"]} for drink in found]
        return text(json.dumps({"drinks": drinks[: arguments.get("limit")]}))
    drink = next((drink for drink in DRINKS if drink["id"] == arguments.get("drink_id")), None)
    if drink is None:
        return text("No such drink. Take an id from search_menu.") | {"isError": True}
    price = {"cents": drink["cents"]}
    return text(json.dumps(price)) | {"structuredContent": price}


def answer(method: str, params: Json) -> Json:
    if method == "initialize":
        info = {"name": "coffee", "version": "1.0.0"}
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": TOOLS}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": "Method not found"}}
    if all(tool["name"] != params["name"] for tool in TOOLS):
        return {"error": {"code": -32602, "message": "Unknown tool"}}
    return {"result": call(params["name"], params.get("arguments", {}))}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        response = {"jsonrpc": "2.0", "id": request["id"]} | answer(request["method"], request.get("params", {}))
        print(json.dumps(response), flush=True)
