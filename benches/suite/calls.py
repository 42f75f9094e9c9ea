"""A call of every builtin, with records that hold its arguments.

Each comes from an example in docs/functions/, so a new builtin needs no entry here. Nothing says which
arguments a function takes in bulk, so this proposes several ways of enlarging them, and the caller keeps the
first that works.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random

from .records import ESCAPED, NOUNS, PHRASES, TOWNS, compact
from .settings import CHECKOUT

Record = Callable[[Random], object]
Grow = Callable[[object, Random], object]
ELEMENTS = WORDS = 200
PROSE = [*NOUNS, *map(str.title, NOUNS)]
#: The vocabulary of each size but the example's own.
SIZES = {"large": PROSE, "large, escaped": [*PROSE, *TOWNS, *PHRASES, *ESCAPED]}
#: Parameters that say how to do the work.
SETTING = re.compile(
    "regex|separator|pattern|format|zone|locale|path|unit|set|kind|charset|part|prefix|suffix|wanted|key|default"
    "|places|index|width|length|count|start|end|from|to|digits|old|new|replacement|fill|pad|characters|flag"
)
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|.""")


@dataclass(frozen=True)
class Syntax:
    """How the examples on one page are spelled as specs."""

    language: str
    member: str
    spec: Callable[[str], str] = str


PAGES = {
    "jolt": Syntax(
        "jolt",
        "@(1,{})",
        lambda call: compact([{"operation": "modify-overwrite-beta", "spec": {"result": f"={call}"}}]),
    ),
    "jmespath": Syntax("jmespath", "{}"),
    "jslt": Syntax("jslt", ".{}"),
    "braces": Syntax("braces", "message.{}", lambda call: f"{{{{ {call} }}}}"),
    "lat": Syntax("columns", "{}", lambda call: compact({"result": call})),
}


@dataclass(frozen=True)
class Code:
    """An argument that is no literal, and stays in the spec."""

    text: str


@dataclass(frozen=True)
class Function:
    page: str
    name: str
    parameters: list[str]
    arguments: list[object]

    def case(self, arguments: list[object], vary: Callable[[int, Random], object]) -> tuple[str, Record]:
        """A spec, and what makes its records, given what makes the argument at a position."""
        syntax = PAGES[self.page]
        spelled = [
            each.text if isinstance(each, Code) else syntax.member.format(f"a{at}")
            for at, each in enumerate(arguments)
        ]
        call = self.name + (f"({','.join(spelled)})" if spelled or self.page != "jolt" else "")
        literals = [at for at, each in enumerate(arguments) if not isinstance(each, Code)]
        return syntax.spec(call), lambda random: {f"a{at}": vary(at, random) for at in literals}

    def small(self) -> tuple[str, Record]:
        return self.case(self.arguments, lambda at, _: self.arguments[at])

    def large(self, words: list[str]) -> Iterator[tuple[str, Record]]:
        """The ways to enlarge the arguments, the most telling first."""
        names = self.parameters + self.parameters[-1:] * len(self.arguments)
        subjects = [at for at in range(len(self.arguments)) if not SETTING.fullmatch(names[at])]
        ways: list[Grow] = (
            [partial(enlarged, words), repeated] if words is PROSE else [partial(enlarged, words)]
        )
        lists = [self.arguments]
        if self.page == "jolt" and subjects and names[subjects[0]] in ("items", "list"):
            items = [each for each in self.arguments[subjects[0] :] if not isinstance(each, Code)]
            lists = [[*self.arguments[: subjects[0]], items]]
        for arguments in lists:
            for kinds in ((list, dict), (str,), (int, float)):
                chosen = [at for at in subjects if at < len(arguments) and type(arguments[at]) in kinds]
                if chosen and (words is PROSE or '"' in compact(arguments[chosen[0]])):
                    for grow in ways:
                        yield self.case(arguments, partial(enlarge_some, arguments, chosen, grow))


def enlarge_some(
    arguments: list[object],
    chosen: list[int],
    grow: Grow,
    at: int,
    random: Random,
) -> object:
    return grow(arguments[at], random) if at in chosen else arguments[at]


def alike(words: list[str], value: object, random: Random) -> object:
    """Another value of the same shape."""
    match value:
        case bool() | None:
            return value
        case int():
            return random.randrange(10 ** random.randint(1, 12))
        case float():
            return random.uniform(-1e4, 1e4)
        case list():
            return [alike(words, each, random) for each in value]
        case dict():
            return {key: alike(words, each, random) for key, each in value.items()}
    return " ".join(random.choices(words, k=2))


def enlarged(words: list[str], value: object, random: Random) -> object:
    match value:
        case str():
            return " ".join([value, *random.choices([*words, value, value], k=WORDS)])
        case list():
            return [alike(words, each, random) for each in random.choices(value or [0], k=ELEMENTS)]
        case dict():
            values = random.choices([*value.values()] or [0], k=ELEMENTS)
            return value | {
                f"{random.choice(words)}{at}": alike(words, v, random) for at, v in enumerate(values)
            }
    return alike(words, value, random)


def repeated(value: object, _: Random) -> object:
    """For text that must keep to a syntax, such as Base64."""
    return value.rstrip("=")[: len(value) // 4 * 4] * WORDS if isinstance(value, str) else value


def literal(text: str) -> object:
    def as_json(token: str) -> str:
        if token[0] == "'":
            return compact(token[1:-1].replace("\\'", "'"))
        # Double Braces leaves an unknown escape as it stands.
        return re.sub(r'(\\["\\/bfnrtu])|\\', lambda found: found[1] or r"\\", token.strip("`"))

    try:
        return json.loads("".join(map(as_json, TOKEN.findall(text))) or "null")
    except ValueError:
        return Code(text)


def arguments_in(text: str) -> list[object]:
    """Of a call, from after its opening parenthesis."""
    depth, texts = 0, [""]
    for token in TOKEN.findall(text):
        depth += (token in "([{") - (token in ")]}")
        if depth < 0:
            break
        if depth == 0 and token == ",":
            texts.append("")
        else:
            texts[-1] += token
    return [literal(each.strip()) for each in texts if texts != [""]]


def functions(page: str) -> Iterator[Function]:
    """Each with the arguments of its first example, or none."""
    for section in (CHECKOUT / f"docs/functions/{page}.md").read_text("utf-8").split("\n## ")[1:]:
        name, signature, description, *_ = section.split("\n\n")
        listed = description.split("`")[1] if description.startswith("`(") else signature.split("(")[1]
        examples = re.findall(r"^\| (?:`` (.*?) ``|`(.*?)`) \|", section, re.MULTILINE)
        example = "".join(examples[0]).replace("\\|", "|") if examples else ""
        # JOLT's functions on integers share their examples.
        opening = re.search(r"\(" if page == "jolt" else rf"\b{name}\(", example)
        arguments = arguments_in(example[opening.end() :]) if opening else []
        yield Function(page, name, re.findall(r"\w+", listed), arguments)
