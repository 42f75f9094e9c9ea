#!/usr/bin/env python3
"""Writes a first corpus and a dictionary for each target, from the project's cases, examples and docs."""

import hashlib
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
PROJECT = FUZZ.parent
# In the order in which each target lists them.
LANGUAGES = {
    "jolt": ["jolt"],
    "jmespath": ["jmespath", "columns", "lat"],
    "jslt": ["jslt"],
    "braces": ["braces", "braces-text", "transformer", "pipeline"],
}
TOKEN = re.compile(r"\\[pPk][{<]\w+[}>]|\(\?[<=!>\w:]{1,3}|\\\w|[A-Za-z][\w-]+|[^\w\s\0]{2,3}")
EDGES = [
    "-0",
    "1e400",
    "5e-324",
    "2147483648",
    "9223372036854775807",
    "-9223372036854775808",
    "\\ud83d",
    "😀",
    "İ",
]

Seed = tuple[str, list[str]]


def cases(language: str) -> Iterator[list[str]]:
    """Each spec with its records."""
    for path in sorted((PROJECT / "tests/cases" / language).glob("*.cases")):
        records: list[str] = []
        for case in re.split(r"^(?=spec\s)", path.read_text(), flags=re.M):
            entries = re.findall(r"^(spec|in|flag +jolt-op)\s+(.*(?:\n  .*)*)", case, flags=re.M)
            records = [text for keyword, text in entries if keyword == "in"][:3] or records
            if case.startswith("spec"):
                spec = entries[0][1]
                for operation in (text for keyword, text in entries if keyword.startswith("flag")):
                    spec = f'[{{"operation":"{operation}","spec":{spec}}}]'
                yield [spec, *records]


def examples(language: str) -> Iterator[list[str]]:
    for path in sorted((PROJECT / "examples").rglob("*.*")):
        if path.name.split(".")[1] == language:
            records = path.with_name(path.name.split(".")[0] + ".jsonl")
            yield [path.read_text(), *(records.read_text().splitlines()[:1] if records.exists() else [])]


def function_examples(language: str) -> Iterator[list[str]]:
    page = PROJECT / "docs/functions" / f"{'lat' if language == 'columns' else language}.md"
    text = page.read_text() if page.exists() and language != "lat" else ""
    for _, cell in re.findall(r"^\| (`+) ?(.*?) ?\1 \|", text, flags=re.M):
        call = cell.replace("\\|", "|")
        specs = {
            "jolt": json.dumps({"operation": "modify-overwrite", "spec": {"it": call}}),
            "columns": json.dumps({"it": call}),
            "braces": "{{ " + call + " }}",
        }
        yield [specs.get(language, call)]


def patterns(module: str, last_field: str) -> Iterator[list[str]]:
    """The first string of each row in the module's tests as a pattern, and each of the others as its text."""
    for line in (PROJECT / "runtime/src/pattern" / module / "tests.rs").read_text().splitlines():
        strings = re.findall(r'"(.*?)"', line)
        yield from ([strings[0], text, last_field] for text in strings[1:])


def seeds() -> Iterator[Seed]:
    for target, languages in LANGUAGES.items():
        for choice, language in enumerate(languages):
            for fields in (*cases(language), *examples(language), *function_examples(language)):
                yield target, [str(choice), *fields]
                yield from (("scanner", [record]) for record in fields[1:])
    for kind, module, last_field in [
        ("d", "date", "Europe/Oslo"),
        ("n", "decimal", "0.05"),
        ("r", "regex", "<$1>"),
    ]:
        yield from (("patterns", [kind, *fields]) for fields in patterns(module, last_field))
    yield "scanner", ["[" * 1000 + "]" * 1000]
    dice = random.Random(0)
    for _ in range(100):
        yield "engines", ["".join(chr(dice.randrange(128)) for _ in range(400))]


def main() -> None:
    tokens: dict[str, set[str]] = {}
    for target, fields in seeds():
        content, folder = "\0".join(fields), FUZZ / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(content.encode()).hexdigest()).write_bytes(content.encode())
        tokens.setdefault(target, set(EDGES)).update(TOKEN.findall(content))
    for target, words in tokens.items():
        entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()[:64]) for word in sorted(words))
        (FUZZ / "corpus" / f"{target}.dict").write_text("".join(f'"{entry}"\n' for entry in entries))


if __name__ == "__main__":
    main()
