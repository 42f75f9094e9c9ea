"""Every JOLT operation and kind of key, and every format of the command line, on records of any width."""

import csv
import io
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from random import Random

from .race import Command
from .records import ESCAPED, NOUNS, TOWNS, compact, nouns, repeat

WIDTHS = {"small": 4, "large": 300}
MODIFY = {"rows": {"*": {"unit": "kg", "kind": "=toUpper", "label": "=concat(@(1,kind),'-',@(1,id))"}}}
OPERATIONS: dict[str, tuple[str, object]] = {
    "shift literal": ("shift", {"meta": {"site": "a.site", "at": "a.b.at"}, "rows": "list"}),
    "shift *": ("shift", {"cells": {"*": "copy.&"}}),
    "shift a*": ("shift", {"cells": {"in_*": "inputs.&(0,1)", "out_*": "outputs.&(0,1)"}}),
    "shift *a*": ("shift", {"cells": {"*_*_*": "&(0,2).&(0,1).&(0,3)"}}),
    "shift a|b": ("shift", {"rows": {"*": {"id|kind": "&[]"}}}),
    "shift $": ("shift", {"cells": {"*": {"$": "pairs[#2].key", "@": "pairs[#2].value"}}}),
    "shift #": ("shift", {"rows": {"*": {"kind": {"atlas": {"#yes": "flags[]"}, "*": {"#no": "flags[]"}}}}}),
    "shift @": ("shift", {"rows": {"*": {"weight": "by.@(1,kind).@(1,id)"}}}),
    "shift [&]": ("shift", {"rows": {"*": {"*": "rows[&1].row-&"}}}),
    "default": ("default", {"meta": {"zone": "UTC"}, "rows[]": {"*": {"unit": "kg", "note": "none"}}}),
    "remove": ("remove", {"meta": {"at": ""}, "rows": {"*": {"weight": ""}}}),
    "remove a*": ("remove", {"cells": {"in_*": "", "*_dune_*": ""}}),
    "sort": ("sort", {}),
    "cardinality": ("cardinality", {"meta": "MANY", "rows": {"*": {"tags": "ONE", "id": "MANY"}}}),
    **{f"modify-{kind}": (f"modify-{kind}-beta", MODIFY) for kind in ("overwrite", "default", "define")},
}


def sheet(width: int, random: Random) -> object:
    def row() -> object:
        return {
            "id": f"r{random.randrange(10**6)}",
            "kind": random.choice(NOUNS),
            "weight": random.randrange(10**5) / 100,
            "tags": random.choices(TOWNS, k=random.randint(1, 3)),
        }

    keys = [f"{random.choice(['in', 'out'])}_{random.choice(NOUNS)}_{number}" for number in range(width)]
    return {
        "meta": {"site": random.choice(TOWNS), "at": random.randrange(10**12)},
        "cells": {key: random.randrange(1000) for key in keys},
        "rows": [row() for _ in range(width)],
    }


def ticket(random: Random) -> str:
    """Flat, so that CSV can hold it."""
    return compact(
        {
            "number": random.randrange(10**9),
            "town": random.choice(TOWNS),
            "fare": random.randrange(10**5) / 100,
            "open": random.random() < 0.5,
            "subject": nouns(random, 3),
            "note": nouns(random, 8) + random.choice([*ESCAPED[:3], ", urgent", *[""] * 12]),
        }
    )


def formats(remold: Path, folder: Path, megabytes: float) -> Iterator[tuple[str, Command]]:
    """Commands that handle the same records on one thread. The first is plain copying."""
    distinct = repeat(ticket, min(megabytes, 1))
    copies = round(max(megabytes, 1))
    lines, rows = distinct * copies, [json.loads(line) for line in distinct]
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(row.values() for row in rows)
    text, array = "\n".join(lines) + "\n", "[" + ",\n".join(lines) + "]"

    def file(name: str, content: str, encoding: str = "utf-8") -> Path:
        (folder / name).write_text(content, encoding)
        return folder / name

    def run(*arguments: str | Path, expression: str = "@") -> Command:
        return [remold, "run", "--threads", "1", "--lang", "jmespath", "-e", expression, *arguments]

    plain, document = file("in.jsonl", text), file("in.json", array)
    cells = file("in.csv", ",".join(rows[0]) + "\n" + table.getvalue() * copies)
    indented = "".join(json.dumps(row, indent=2, ensure_ascii=False) + "\n" for row in rows)
    commented = "".join(f"{line[:-1]},}} // checked\n" for line in distinct)
    yield "JSON Lines", run(plain)
    yield "in: one document", run(document)
    yield "in: --split", run(document, "--split")
    yield "in: indented", run(file("indented.json", indented * copies))
    yield "in: jsonc", run(file("in.jsonc", commented * copies))
    yield "in: CSV", run(cells)
    yield "in: UTF-16", run(file("utf16.jsonl", text, "utf-16"))
    yield "in: windows-1252", run(plain, "--encoding", "windows-1252")
    yield "out: --pretty", run(plain, "--pretty")
    yield "out: --raw", run(plain, "--raw", expression="note")
    yield "out: CSV", run(plain, "--to", "csv")
    yield "out: exact CSV", run(plain, "--to", "csv-exact")
    for extension in ("gz", "zst"):
        pack = run(plain, "-o", folder / f"packed.jsonl.{extension}")
        subprocess.run(pack, check=True)
        yield f"in: {extension}", run(pack[-1])
        yield f"out: {extension}", pack
    parents = file("parents.csv", "number\n" + "".join(f"{row['number']}\n" for row in rows))
    yield "join: CSV", [remold, "join", "--threads", "1", parents, cells, "--on", "number", "--into", "all"]
    yield "join: JSON", [remold, "join", "--threads", "1", parents, plain, "--on", "number", "--into", "all"]
