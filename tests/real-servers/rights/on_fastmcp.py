"""A guarded server on FastMCP. Usage: python -m guarded.on_fastmcp stdio|stateful|stateless PORT"""

import sys

import fastmcp
from fastmcp.server.middleware import Middleware

from .aliases import add_aliases
from .tools import answer, check, routed

mode, port = sys.argv[1:]


class Deny(Middleware):
    def __init__(self, tool):
        self.tool = tool

    async def on_call_tool(self, context, call_next):
        check(self.tool, context.message.name, context.message.arguments)
        return await call_next(context)


inner = fastmcp.FastMCP("inner", middleware=[Deny("early")])
server = fastmcp.FastMCP("guarded", middleware=[Deny("early")])
add_aliases(server)
server.middleware.insert(0, Deny("late"))
for name in ("open", "early", "late"):
    server.tool(answer, name=name)
    inner.tool(answer, name=name)
server.tool(routed)
server.mount(inner, "inner")

if fastmcp.__version__.startswith("2."):
    server.tool(answer, name="disabled", enabled=False)
else:
    from fastmcp.server.auth import require_scopes, restrict_tag
    from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
    from fastmcp.server.middleware import AuthMiddleware

    server.auth = StaticTokenVerifier({scope: {"client_id": "test", "scopes": [scope]} for scope in ("read", "write")})
    server.middleware.insert(0, AuthMiddleware(auth=restrict_tag("staff", scopes=["write"])))
    server.tool(answer, name="scoped", auth=require_scopes("write"))
    server.tool(answer, name="tagged", tags={"staff"})
    server.tool(answer, name="disabled")
    server.disable(names={"disabled"})

if mode == "stdio":
    server.run()
else:
    import uvicorn

    uvicorn.run(server.http_app(path="/mcp/", stateless_http=mode == "stateless"), port=int(port))
