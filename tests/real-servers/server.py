"""A small FastMCP server."""

from typing import Annotated, Literal

from fastmcp import FastMCP
from pydantic import Field

server = FastMCP("coffee")


@server.tool(annotations={"readOnlyHint": True})
def get_price(drink: Annotated[str, Field(min_length=1)], size: Literal["small", "large"] = "small") -> float:
    """Returns the price of a drink."""
    return 3.0 if size == "small" else 4.0


@server.prompt
def recommend(mood: str = "calm") -> str:
    """Asks for a drink that suits a mood."""
    return f"Recommend a drink for someone who is {mood}."


@server.resource("menu://drinks/{name}")
def drink(name: str) -> str:
    """Describes one drink."""
    return name


server.run()
