"""`apply`, on objects as programs really have them."""

import copy
import enum
import json
import math
import sys
from collections import ChainMap, OrderedDict, UserDict, defaultdict, deque, namedtuple
from datetime import UTC, date, datetime
from decimal import Decimal
from fractions import Fraction
from types import MappingProxyType
from uuid import UUID

import pytest

import remold
from remold import RecordError

NOON = datetime(2031, 5, 9, 12, tzinfo=UTC)
OPAQUE = [math.nan, Decimal("NaN"), b"\xff", {1, 2}, object(), 1j]


class Level(enum.IntEnum):
    HIGH = 3


class Colour(enum.StrEnum):
    RED = "red"


class Celsius(float):
    pass


class Row(list):
    pass


def apply(expression, record):
    return remold.compile(expression, "jmespath").apply(record)


def failure(expression, record):
    with pytest.raises(RecordError) as caught:
        apply(expression, record)
    return caught.value


def test_plain_values_keep_their_types():
    values = [
        True,
        False,
        1,
        0,
        1.0,
        -0.0,
        0.1,
        1e-9,
        1e300,
        -(2**63),
        2**63,
        10**40,
        "",
        "é😀\0",
        [],
        {},
        None,
    ]
    assert repr(apply("map(&@, @)", values)) == repr(values)


def test_booleans_are_not_numbers():
    assert repr(apply("[[?@ == `1`], [?@ == `true`]]", [True, 1, 1.0])) == "[[1, 1.0], [True]]"


def test_huge_integers_compare_exactly():
    assert apply("[?@ > `100000000000000000000`]", [10**20, 10**20 + 1]) == [10**20 + 1]
    assert apply("`100000000000000000001`", None) == 10**20 + 1
    assert failure("[0]", [10**5000]).path == "@[0]"


@pytest.mark.parametrize(
    "value", [*OPAQUE, NOON, Decimal("1.10"), math.inf, Level.HIGH, Colour.RED, Celsius(2), (1,), UUID(int=1)]
)
@pytest.mark.parametrize(
    "expression",
    [
        "a[0].v",
        "a[*].v | [0]",
        "a[?n > `0`].{x: v} | [0].x",
        "a[?v] | [0].v",
        "a[0].missing || a[0].v",
        "a[].v | [-1]",
        "[a][][] | [?abs(n) == `1`] | [:1] | reverse(@)[0].v",
        "sort_by(a, &n)[0].v",
        "max_by(a, &n).v",
        "values(merge(a[0], a[0]))[1]",
    ],
)
def test_what_is_only_moved_comes_back_as_itself(expression, value):
    assert apply(expression, {"a": [{"n": 1, "v": value}]}) is value


@pytest.mark.parametrize("value", [*OPAQUE, NOON, "\ud800", {1: 2}])
def test_what_lies_in_an_untouched_part_is_not_read(value):
    record = {"a": {"b": [value]}, "c": value}
    assert apply("{x: a}", record)["x"] is record["a"]


@pytest.mark.parametrize("value", OPAQUE)
def test_a_value_with_no_json_form_equals_nothing_and_has_no_order_or_members(value):
    assert apply("[v == `1`, v == `null`, v < `1`, v.real, v[0]]", {"v": value}) == [
        False,
        False,
        None,
        None,
        None,
    ]


@pytest.mark.parametrize("value", OPAQUE)
@pytest.mark.parametrize(
    "expression",
    ["length(a[0])", "to_string(@)", "a[0].*", "keys(a[0])", "sum(a)", "abs(a[0])", "a[0] == `{}`"],
)
def test_computing_on_a_value_with_no_json_form_fails_with_its_path(expression, value):
    error = failure(expression, {"a": [value]})
    assert error.path == "@.a[0]"
    assert "has no JSON form" in str(error)


def test_other_numbers_are_computed_on():
    numbers = [Decimal("1.5"), Fraction(1, 2), Level.HIGH, Celsius(2)]
    assert apply("sum(@)", numbers) == 7
    assert apply("sort(@)", [math.inf, Decimal("1E+3"), -math.inf]) == [-math.inf, 1000, math.inf]


def test_dates_are_seen_as_iso_strings():
    files = [{"at": NOON, "n": 1}, {"at": NOON.replace(year=2029), "n": 2}]
    assert apply("[?at > '2030'].n", files) == [1]
    assert apply("sort_by(@, &at)[0].at", files) is files[1]["at"]
    assert apply("join('/', @)", [date(2031, 5, 9), Colour.RED]) == "2031-05-09/red"


@pytest.mark.parametrize(
    "array", [(1, 2), Row([1, 2]), deque([1, 2]), range(1, 3), namedtuple("P", "x y")(1, 2)]
)
def test_sequences_are_arrays(array):
    assert apply("[type(@), [1], [*], sum(@)]", array) == ["array", 2, [1, 2], 3]


@pytest.mark.parametrize("kind", [OrderedDict, MappingProxyType, UserDict, ChainMap])
def test_mappings_are_objects(kind):
    record = kind({"b": 1, "a": None})
    assert apply("[b, a, c]", record) == [1, None, None]
    assert apply("items(@)", record) == [["b", 1], ["a", None]]


def test_subclasses_of_dict_keep_their_ways():
    ordered, counts = OrderedDict(a=1, b=2), defaultdict(int)
    ordered.move_to_end("a")
    assert apply("keys(@)", ordered) == ["b", "a"]
    assert (apply("a", counts), counts) == (None, {})


def test_what_a_mapping_raises_is_the_cause():
    class Remote(UserDict):
        def get(self, key, default=None):
            raise TimeoutError("no answer")

    error = failure("a.b", {"a": Remote(b=1)})
    assert (error.path, type(error.__cause__)) == ("@.a.b", TimeoutError)


def test_a_dict_may_change_while_it_is_read():
    class Meddler(UserDict):
        def __len__(self):
            record.clear()
            return 0

    record = {"a": Meddler(), "b": 1, "c": 2}
    assert apply("keys(@)", record) == ["a"]


@pytest.mark.parametrize(
    ("record", "path", "words"),
    [
        ({"a": {1: 2}}, "@.a", "a key must be a str, but one is of type int"),
        ({"a": {"\ud800": 2}}, "@.a", "lone surrogate"),
        ({"a": {"b": "\udcff"}}, "@.a.b", "lone surrogate"),
    ],
)
def test_keys_and_strings_must_be_text(record, path, words):
    error = failure("a.*", record)
    assert (error.kind, error.path) == ("unsupported", path)
    assert words in str(error)


def test_keys_of_other_types_do_not_hinder_a_lookup():
    assert apply('[a, "1"]', {1: "number", "a": "letter"}) == ["letter", None]


def test_a_cycle_matters_only_if_it_is_followed():
    record = {"n": 1, "kids": [{}]}
    record["kids"][0]["parent"] = record
    assert apply("kids[0].parent.kids[0].parent.n", record) == 1
    error = failure("to_string(@)", record)
    assert (error.kind, error.path) == ("limit", "@.kids[0].parent")


def test_deep_nesting_is_refused():
    record = []
    for _ in range(5000):
        record = [record]
    assert (failure("to_string(@)", record).kind, failure("to_string(@)", record).path) == ("limit", None)


def test_an_edit_leaves_the_record_alone():
    record = {"card": {"number": "4000", "ends": "09"}, "lines": [{"n": 1}]}
    before = copy.deepcopy(record)
    chain = [
        {"operation": "remove", "spec": {"card": {"number": ""}}},
        {"operation": "default", "spec": {"v": 2}},
    ]
    assert remold.compile(chain, "jolt").apply(record) == {**before, "card": {"ends": "09"}, "v": 2}
    assert record == before


def test_keys_from_the_data_are_not_mixed_up():
    transform = remold.compile('merge(@, `{"z": 0}`)', "jmespath")
    for start in (0, 1500):
        record = {f"k{number}": number for number in range(start, start + 2000)}
        assert transform.apply(record) == {**record, "z": 0}


def test_apply_wants_one_document():
    transform = remold.compile({"steps": [{"split": "@"}]}, "pipeline")
    assert transform.apply_all([1, 2]) == [1, 2]
    with pytest.raises(RecordError, match="gave 2 documents"):
        transform.apply([1, 2])


def test_no_reference_is_kept():
    transform = remold.compile("{x: a[*].b, y: abs(n)}", "jmespath")
    record = json.loads('{"a": [{"b": "some text"}], "n": 1}')
    watched = [record, record["a"], record["a"][0], record["a"][0]["b"]]
    before = list(map(sys.getrefcount, watched))
    transform.apply(record)
    record["n"] = "fails"
    with pytest.raises(RecordError):
        transform.apply(record)
    assert list(map(sys.getrefcount, watched)) == before
