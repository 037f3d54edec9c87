"""On the Python SDK. With a port as its argument, it speaks HTTP."""

import sys

from mcp.server.mcpserver import MCPServer
from tools import register

server = register(MCPServer("coffee"))
if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
