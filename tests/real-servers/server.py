"""A small FastMCP server."""

from typing import Annotated, Literal

from fastmcp import FastMCP
from pydantic import Field

server = FastMCP("coffee")


@server.tool(annotations={"readOnlyHint": True})
def get_price(drink: Annotated[str, Field(min_length=1)], size: Literal["small", "large"] = "small") -> float:
    """Returns the price of a drink."""
    return 3.0 if size == "small" else 4.0


server.run()
