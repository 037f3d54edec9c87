"""For FastMCP. Add it with `server.add_middleware(Aliases())`."""

from typing import Any

from aliases import through_aliases
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext


class Aliases(Middleware):
    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, Any]) -> Any:
        name, arguments = through_aliases(context.message.name, context.message.arguments)
        message = context.message.model_copy(update={"name": name, "arguments": arguments})
        return await call_next(context.copy(message=message))
