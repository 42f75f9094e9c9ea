"""What specs see of the objects that `json.loads` would not give."""

import math
from collections import UserString
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from numbers import Integral, Real
from typing import Literal
from uuid import UUID

Kind = Literal["string", "number", "array", "object", "opaque"]


def seen_as(value: object, opaque_dates: bool) -> tuple[Kind, str | int]:
    """The kind, with the text of a string or a number, or the length of a container."""
    if isinstance(value, date | time):
        return ("opaque", 0) if opaque_dates else ("string", value.isoformat())
    if isinstance(value, Mapping):
        return "object", len(value)
    if isinstance(value, UUID | UserString):
        return "string", str(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray | memoryview):
        return "array", len(value)
    if isinstance(value, Integral):
        return "number", str(int(value))
    if isinstance(value, Decimal) and value.is_finite():
        return "number", str(value)
    if isinstance(value, Decimal | Real) and not math.isnan(value):
        # A number past the range of a double compares as an infinity does.
        return "number", repr(float(value)).replace("inf", "1e999")
    return "opaque", 0


def _containers(value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        yield from ((f".{key}", each) for key, each in value.items() if isinstance(each, dict | list | tuple))
    elif isinstance(value, list | tuple):
        yield from (
            (f"[{at}]", each) for at, each in enumerate(value) if isinstance(each, dict | list | tuple)
        )


def find_cycle(root: object) -> str | None:
    """The path of a container that lies within itself."""
    stack, is_open = [("", root, _containers(root))], {id(root): True}
    while stack:
        for step, child in stack[-1][2]:
            if is_open.get(id(child)):
                return "".join(step for step, _, _ in stack) + step
            if id(child) not in is_open:
                is_open[id(child)] = True
                stack.append((step, child, _containers(child)))
                break
        else:
            is_open[id(stack.pop()[1])] = False
    return None
