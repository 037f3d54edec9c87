"""A guarded server on the Python SDK. Usage: python -m guarded.on_mcp stdio|stateful|stateless PORT"""

import sys
from importlib.metadata import version

from mcp import types

from .aliases import add_aliases
from .tools import answer, check, routed

mode, port = sys.argv[1:]
http = {"port": int(port), "stateless_http": mode == "stateless"}

if version("mcp").startswith("1."):
    from mcp.server.fastmcp import FastMCP

    server, options = FastMCP("guarded", **http), {}

    def deny(tool):
        handlers = server._mcp_server.request_handlers
        handle = handlers[types.CallToolRequest]

        async def guarded(request):
            check(tool, request.params.name, request.params.arguments)
            return await handle(request)

        handlers[types.CallToolRequest] = guarded
else:
    from mcp.server.mcpserver import MCPServer

    server, options = MCPServer("guarded"), {} if mode == "stdio" else http

    def deny(tool):
        async def guarded(context, call_next):
            if context.method == "tools/call":
                check(tool, context.params["name"], context.params.get("arguments"))
            return await call_next(context)

        server.middleware.insert(0, guarded)


deny("early")
add_aliases(server)
deny("late")
for name in ("open", "early", "late"):
    server.add_tool(answer, name=name)
server.add_tool(routed)
server.run("stdio" if mode == "stdio" else "streamable-http", **options)
