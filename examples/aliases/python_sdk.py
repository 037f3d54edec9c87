"""For the Python SDK. Make your server an AliasedServer in place of an MCPServer.

On version 1 of the SDK, derive it from `mcp.server.fastmcp.FastMCP`.
"""

from typing import Any

from aliases import through_aliases
from mcp.server.mcpserver import MCPServer


class AliasedServer(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], *more: Any, **options: Any) -> Any:
        return await super().call_tool(*through_aliases(name, arguments), *more, **options)
