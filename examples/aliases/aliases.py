"""Turns a call in an old spelling into today's, by mcp-aliases.json. Both Python hooks use it."""

import copy
import json
from pathlib import Path
from typing import Any

# Ship the table in your package, and point this path at it.
ROWS = json.loads(Path(__file__).with_name("mcp-aliases.json").read_text(encoding="utf-8"))
ABSENT = object()


def take(holder: Any, key: str, *rest: str) -> Any:
    if not isinstance(holder, dict) or key not in holder:
        return ABSENT
    value = take(holder[key], *rest) if rest else holder[key]
    if value is not ABSENT and not (rest and holder[key]):
        del holder[key]
    return value


def put(holder: Any, value: Any, key: str, *rest: str) -> None:
    if isinstance(holder, dict):
        inner = holder.setdefault(key, {} if rest else value)
        if rest:
            put(inner, value, *rest)


def through_aliases(name: str, arguments: dict[str, Any] | None) -> tuple[str, dict[str, Any]]:
    values, unused = copy.deepcopy(arguments or {}), list(ROWS)
    while row := next((row for row in unused if row["tool"] == name), None):
        unused.remove(row)
        # Inner keys leave first, and arrive last.
        moves = row.get("arguments", {})
        taken = {moves[old]: take(values, *old.split(".")) for old in sorted(moves, key=len, reverse=True)}
        for new in sorted(taken, key=len):
            if taken[new] is not ABSENT:
                put(values, taken[new], *new.split("."))
        name, values = row.get("to", name), row.get("set", {}) | values
    return name, values
