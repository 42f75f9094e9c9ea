"""`remold.jmespath`, beside jmespath.py."""

import inspect
from collections import OrderedDict
from datetime import UTC, datetime
from decimal import Decimal

import jmespath as theirs
import pytest

from remold import jmespath as ours

NOON = datetime(2031, 5, 9, 12, tzinfo=UTC)
FLEET = {
    "port": "Ås",
    "ships": [
        {
            "name": "Tern",
            "tons": 90,
            "crew": ["Ada", "Bo"],
            "tags": {"ice": True},
            "seen": NOON,
        },
        {"name": "Auk", "tons": 12.5, "crew": [], "tags": {}, "fee": Decimal("4.10")},
        {"name": "Skua", "tons": 300, "crew": ["Cy"], "tags": None, "retired": False},
    ],
    "grid": [[1, 2], [3, [4]], 5],
    "berths": {"north": {"free": 2}, "south": {"free": 0}},
}
EXPRESSIONS = """
    @
    port
    missing.deeper[0]
    ships[-1].name
    ships[::-1].name
    ships[1:].tons
    ships[*].seen
    ships[*].[name, fee]
    ships[].crew[]
    grid[][]
    berths.*.free
    ships[?tons > `50` && !retired].{n: name, hands: length(crew)}
    ships[?tags].name | [0]
    ships[?seen].name
    ships[?fee > `4`].name
    ships[?contains(crew, 'Cy') || starts_with(name, 'A')].name
    sort_by(ships, &tons)[*].[name, seen]
    max_by(ships, &tons).name
    min_by(ships, &name)
    reverse(ships)[*].name
    [sum(ships[*].tons), avg(ships[*].tons), max(ships[*].name), ceil(ships[1].tons)]
    join(', ', sort(keys(berths)))
    values(berths)
    merge(berths, `{"east": 1.0}`)
    merge(ships[0], ships[1])
    map(&type(tags), ships)
    not_null(missing, ships[0].seen)
    [to_string(ships[0].tons), to_number('1.5'), to_array(port), ships[0].seen]
""".strip().splitlines()


def with_custom_functions(library):
    class Custom(library.functions.Functions):
        @library.functions.signature({"types": ["array-string", "array-number"]})
        def _func_unique(self, values):
            return sorted(set(values))

        @library.functions.signature({"types": ["number"]}, {"types": [], "variadic": True})
        def _func_add(self, *numbers):
            return sum(numbers)

        @library.functions.signature({"types": []})
        def _func_reverse(self, value):
            raise KeyError(value)

    return library.Options(custom_functions=Custom())


@pytest.mark.parametrize("expression", [each.strip() for each in EXPRESSIONS])
def test_results_agree_from_the_first_search_to_a_hot_one(expression):
    expected = repr(theirs.search(expression, FLEET))
    for _ in range(ours._HOT + 1):
        assert repr(ours.search(expression, FLEET)) == expected


def test_only_a_hot_expression_is_native():
    parsed = ours.compile("hot.path")
    for _ in range(ours._HOT - 1):
        ours.search("hot.path", {})
    assert parsed._program.engine == "interpreter"
    parsed.search({})
    assert parsed._program.engine == "native"


def test_the_cache_is_bounded():
    for number in range(2000):
        assert ours.search(f"k{number}", {f"k{number}": number}) == number
    assert ours._cached.cache_info().currsize == 512


def test_parameters_have_the_same_names():
    def names(library):
        callables = [library.search, library.compile, library.compile("a").search, library.Options]
        return [list(inspect.signature(each).parameters) for each in callables]

    assert names(ours) == names(theirs)


def test_exceptions_have_the_same_hierarchy():
    for name, kind in inspect.getmembers(theirs.exceptions, inspect.isclass):
        assert [base.__name__ for base in getattr(ours.exceptions, name).__mro__] == [
            base.__name__ for base in kind.__mro__
        ]


@pytest.mark.parametrize(
    "expression",
    [
        *["", "a.", "a[", "a ||", "a b", "a]", "a.1", "[:::]", "a#", "'open", '"\\q"', "a[?b == `1]"],
        *[
            "nothing(a)",
            "length()",
            "length(a, b)",
            "merge()",
            "length(`1`)",
            "sort_by(ships, name)",
            "sum(ships)",
        ],
        *["unique(port)", "unique()", "add(`1`)", "add(port, `1`)", "reverse(port)", "unique(&a)"],
    ],
)
def test_the_same_class_is_raised(expression):
    def raised(library):
        with pytest.raises((ValueError, KeyError)) as caught:
            library.search(expression, FLEET, with_custom_functions(library))
        return caught.type.__name__

    # For a dot at the very end, jmespath.py raises the base class.
    assert raised(ours) == ("IncompleteExpressionError" if expression == "a." else raised(theirs))


def test_compile_checks_syntax_and_leaves_functions_to_search():
    with pytest.raises(ours.exceptions.ParseError) as caught:
        ours.compile("a.\nb c")
    assert (caught.value.expression, caught.value.lex_position) == ("a.\nb c", 5)
    parsed = ours.compile("unique(@)")
    assert parsed.search([2, 1, 2], with_custom_functions(ours)) == [1, 2]
    with pytest.raises(ours.exceptions.UnknownFunctionError):
        parsed.search([])


@pytest.mark.parametrize("declared_with", [ours, theirs])
def test_custom_functions(declared_with):
    expression = "[unique(ships[].crew[]), add(`1`, `2`, length(ships))]"
    expected = theirs.search(expression, FLEET, options=with_custom_functions(theirs))
    assert ours.search(expression, FLEET, options=with_custom_functions(declared_with)) == expected


def test_dict_cls():
    expression = "{z: {y: port}, a: berths}"
    results = [each.search(expression, FLEET, each.Options(dict_cls=OrderedDict)) for each in (ours, theirs)]
    assert repr(results[0]) == repr(results[1])
    assert type(ours.search(expression, FLEET)) is dict


def test_to_string_refuses_a_date():
    with pytest.raises(ours.exceptions.JMESPathTypeError, match=r"at @\.ships\[0\]\.seen: .* datetime"):
        ours.search("ships[?to_string(seen) > '\"2031'].name", FLEET)
