"""The tools of the two Python servers. Their data differs from call to call."""

import json
import random
import uuid
from datetime import UTC, datetime

from pydantic import BaseModel


class Price(BaseModel):
    cents: int
    since: datetime


def search_menu(query: str = "") -> str:
    """Finds drinks."""
    names = [name for name in ("latte", "mocha") if query in name]
    return json.dumps({"drinks": [{"id": f"d-{len(name)}", "name": name} for name in names]})


def get_stock() -> dict:
    """Counts the cups."""
    return {"at": str(datetime.now(UTC)), "shelves": {str(uuid.uuid4()): {"cups": random.random()}}}


def get_price(drink_id: str) -> Price:
    """Returns a price."""
    if drink_id != "d-5":
        raise ValueError("No such drink")
    return Price(cents=350, since=datetime.now(UTC))


def register(server):
    for tool in (search_menu, get_stock, get_price):
        server.tool(annotations={"readOnlyHint": True})(tool)

    @server.prompt()
    def plan() -> str:
        return "Plan a day of coffee."

    @server.resource("coffee://menu")
    def menu() -> str:
        return "latte"

    return server
