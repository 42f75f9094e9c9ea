"""remold's Python package and jmespath.py as contestants, one call for each record. See protocol.rs.

    contestant.py INPUT OUTPUT remold|jmespath bytes|objects|once SPEC

With `objects` and `once`, parsing and printing are left to the untimed first pass. With `once`, every
search is the first of its expression.
"""

import gc
import json
import sys
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jmespath
import jmespath.parser

import remold

encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def contestant(library: str, mode: str, expression: str) -> Callable[[Any], Any]:
    is_ours = library == "remold"
    if mode == "once":
        forget = remold.jmespath._cached.cache_clear if is_ours else jmespath.parser.Parser.purge
        search: Callable[[str, Any], Any] = remold.jmespath.search if is_ours else jmespath.search

        def search_afresh(record: object) -> object:
            forget()
            return search(expression, record)

        return search_afresh
    if is_ours:
        transform = remold.compile(expression, "jmespath")
        return transform.run if mode == "bytes" else transform.apply
    apply = jmespath.compile(expression).search
    return (lambda line: encode(apply(json.loads(line))).encode()) if mode == "bytes" else apply


def main(input: str, output: str, library: str, mode: str, spec: str) -> None:
    transform = contestant(library, mode, Path(spec).read_text("utf-8"))
    lines = Path(input).read_bytes().splitlines()
    records = lines if mode == "bytes" else [json.loads(line) for line in lines]
    results = (each if mode == "bytes" else encode(each).encode() for each in map(transform, records))
    Path(output).write_bytes(b"".join(result + b"\n" for result in results))
    gc.freeze()
    print("ready", flush=True)

    for request in sys.stdin:
        wanted, began, passes = float(request), time.perf_counter(), 0
        while passes == 0 or time.perf_counter() - began < wanted:
            deque(map(transform, records), maxlen=0)
            passes += 1
        print((time.perf_counter() - began) / passes, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
