"""JSON text for what is not a record: parsed specs, contexts, rows of tables and results of functions."""

import json
from typing import Any

from ._objects import seen_as


def _plain(value: Any) -> object:
    kind, content = seen_as(value, opaque_dates=False)
    if kind == "object":
        return dict(value)
    if kind == "array":
        return list(value)
    if kind == "string":
        return content
    if kind == "number":
        return json.loads(str(content))
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


_COMPACT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)
_INDENTED = json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=2, default=_plain)


def compact(value: object) -> bytes:
    return _COMPACT.encode(value).encode()


def indented(value: object) -> str:
    return _INDENTED.encode(value)


def text_of(value: object) -> bytes:
    """Takes `str` and `bytes` to be JSON text already."""
    if isinstance(value, str):
        return value.encode()
    return value if isinstance(value, bytes) else compact(value)
