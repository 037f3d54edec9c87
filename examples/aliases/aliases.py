"""Keeps old tool and argument names working, by the rows of mcp-aliases.json.

For mcp 1.8 to 2.4, and FastMCP 2.9 to 4.2.

Call `add_aliases(server)` on the server that you run, not on one that is mounted in it.
The SDK's checks and your middleware then see only today's names, whenever you add them.
"""

import copy
import json
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from weakref import WeakSet

# Ship the table in your package, and point this path at it.
ROWS = json.loads(Path(__file__).with_name("mcp-aliases.json").read_text(encoding="utf-8"))
ABSENT = object()
HOOKED: WeakSet[Any] = WeakSet()


def add_aliases(server: Any) -> None:
    # Other middleware could run before ours, so the hook goes where the SDK first takes a request.
    core = getattr(server, "_mcp_server", None) or getattr(server, "_lowlevel_server", server)
    try:
        if hasattr(core, "middleware"):
            hook_version_2()
            HOOKED.add(core)
        else:
            hook_version_1(core)
    except (AttributeError, ImportError) as error:
        why = "An alias could skip this server's checks."
        raise RuntimeError(f"{why} Pass add_aliases a server of mcp 1.8 to 2.4, or FastMCP 2.9 to 4.2.") from error


def hook_version_1(core: Any) -> None:
    handle = core._handle_request

    async def handle_rewritten(message: Any, request: Any, *more: Any, **options: Any) -> Any:
        if request.method == "tools/call":
            call = rewrite(request.method, dict(request.params))
            request.params.name, request.params.arguments = call["name"], call["arguments"]
        return await handle(message, request, *more, **options)

    core._handle_request = handle_rewritten


@cache
def hook_version_2() -> None:
    """Wraps the dispatch and the check of Mcp-Param headers. All servers share them, so this runs once."""
    runner: Any = import_module("mcp.server.runner").ServerRunner
    http: Any = import_module("mcp.server._streamable_http_modern")
    handle, check_headers = runner._on_request, http._mcp_param_rejection

    async def handle_rewritten(self: Any, context: Any, method: str, params: Any) -> Any:
        return await handle(self, context, method, rewrite(method, params) if self.server in HOOKED else params)

    async def check_rewritten(core: Any, request: Any, message: Any, *more: Any) -> Any:
        if core in HOOKED:
            message = message.model_copy(update={"params": rewrite(message.method, message.params)})
        return await check_headers(core, request, message, *more)

    runner._on_request, http._mcp_param_rejection = handle_rewritten, check_rewritten


def rewrite(method: str, params: Any) -> Any:
    if method != "tools/call" or not params or all(row["tool"] != params.get("name") for row in ROWS):
        return params
    # A malformed call stays as it is, for the SDK to refuse.
    if not isinstance(params.get("arguments"), dict | None):
        return params
    name, arguments = follow(params["name"], params.get("arguments"))
    return {**params, "name": name, "arguments": arguments}


def follow(name: str, arguments: dict[str, Any] | None) -> tuple[str, dict[str, Any]]:
    values, unused = copy.deepcopy(arguments or {}), list(ROWS)
    while row := next((row for row in unused if row["tool"] == name), None):
        unused.remove(row)
        # Inner keys leave first, and arrive last.
        moves = row.get("arguments", {})
        taken = {moves[old]: take(values, *old.split(".")) for old in sorted(moves, key=len, reverse=True)}
        for new in sorted(taken, key=len):
            if taken[new] is not ABSENT:
                put(values, taken[new], *new.split("."))
        name, values = row.get("to", name), row.get("set", {}) | values
    return name, values


def take(holder: Any, key: str, *rest: str) -> Any:
    if not isinstance(holder, dict) or key not in holder:
        return ABSENT
    value = take(holder[key], *rest) if rest else holder[key]
    if value is not ABSENT and not (rest and holder[key]):
        del holder[key]
    return value


def put(holder: Any, value: Any, key: str, *rest: str) -> None:
    if isinstance(holder, dict):
        inner = holder.setdefault(key, {} if rest else value)
        if rest:
            put(inner, value, *rest)
