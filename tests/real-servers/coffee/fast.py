"""On FastMCP. With a port as its argument, it speaks HTTP."""

import sys

from fastmcp import FastMCP
from tools import register

server = register(FastMCP("coffee"))
if sys.argv[1:]:
    server.run("http", port=int(sys.argv[1]))
else:
    server.run()
