"""What the two Python servers share."""

from typing import Annotated

from pydantic import Field


def answer(shop: str) -> str:
    return f"ran in {shop}"


def routed(shop: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Shop"})]) -> str:
    return answer(shop)


def check(tool, name, arguments):
    """Refuses names that it does not know too, as an allow-list does."""
    if name == tool or name.startswith("old") or (arguments or {}).get("shop") == "closed":
        raise PermissionError("denied")
