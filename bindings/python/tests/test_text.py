"""Compiling, and running on JSON text."""

import gzip
import io
import json
import os
from pathlib import Path
from types import MappingProxyType

import pytest

import remold
from remold import RecordError, Spec, SpecError

EXAMPLES = Path(__file__).parents[3] / "examples"
SHIFT = [{"operation": "shift", "spec": {"ship": {"name": "vessel"}}}]
ABSOLUTE = remold.compile("abs(@)", "jmespath")
JOIN = {"tables": {"pets": {"key": "owner"}}, "steps": [{"join": "pets", "on": "id"}]}


def examples():
    for file in sorted(EXAMPLES.glob("*.cases.json")):
        content = json.loads(file.read_bytes())
        if "flags" not in content:
            siblings = EXAMPLES.glob(file.name.replace("cases.json", "*"))
            [spec] = (each for each in siblings if each != file and each.suffix != ".jsonl")
            yield pytest.param(spec, content["cases"], id=spec.name)


@pytest.mark.parametrize("engine", ["native", "interpreter"])
@pytest.mark.parametrize(("spec", "cases"), list(examples()))
def test_examples_give_their_results_as_text_and_as_objects(spec, cases, engine):
    transform = remold.compile(spec, engine=engine)
    for case in cases:
        expected = case["outputs"] if "outputs" in case else [case["output"]]
        assert list(map(json.loads, transform.run(json.dumps(case["input"])).splitlines())) == expected
        assert transform.apply_all(case["input"]) == expected


@pytest.mark.parametrize(
    "spec",
    [
        SHIFT,
        (MappingProxyType(SHIFT[0]),),
        json.dumps(SHIFT),
        json.dumps(SHIFT).encode("utf-8-sig"),
        json.dumps(SHIFT).encode("utf-16"),
        Spec(SHIFT[0]["spec"], jolt_operation="shift"),
    ],
)
def test_forms_of_a_spec(spec):
    assert remold.compile(spec, "jolt").run(b'{"ship": {"name": "Tern"}}') == b'{"vessel":"Tern"}'


def test_a_chain_mixes_languages(tmp_path):
    (tmp_path / "name.jmespath").write_text("vessel")
    chain = [Spec(SHIFT, "jolt"), tmp_path / "name.jmespath", Spec("uppercase(.)", "jslt")]
    assert remold.compile(chain).apply({"ship": {"name": "Tern"}}) == "TERN"


def test_only_a_spec_from_a_file_names_others(tmp_path):
    (tmp_path / "step.jmespath").write_text("a")
    with pytest.raises(SpecError, match="only a spec that was given as a path"):
        remold.compile({"steps": [{"file": str(tmp_path / "step.jmespath")}]}, "pipeline")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: remold.compile("a"), ValueError, "pass lang="),
        (lambda: remold.compile("a", "xslt"), ValueError, "lang is one of .*jolt"),
        (lambda: remold.compile(7, "jolt"), TypeError, "not int"),
        (lambda: remold.compile(Path("absent.jslt")), FileNotFoundError, "absent.jslt"),
        (lambda: remold.compile("a", "jmespath", engine="jit"), ValueError, "engine is one of"),
        (lambda: remold.compile("a", "jmespath", context=[1]), ValueError, "a context is a mapping"),
        (lambda: remold.compile("a", "jmespath", functions={"a b": abs}), ValueError, "cannot be named"),
        (lambda: remold.compile(JOIN, "pipeline"), ValueError, "`pets` needs rows"),
        (lambda: remold.compile("a", "jmespath", tables={"pets": []}), ValueError, "no pipeline has"),
        (lambda: remold.Limits(steps=0), ValueError, "steps is from 1"),
        (lambda: ABSOLUTE.run({"a": 1}), TypeError, "`apply` takes objects"),
        (lambda: ABSOLUTE.run_many("12"), TypeError, "`run_lines` takes JSON Lines"),
        (lambda: ABSOLUTE.run_file(io.StringIO("1"), io.BytesIO()), TypeError, "binary mode"),
    ],
)
def test_misuse_is_explained(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_result_has_the_type_of_its_input():
    same = remold.compile("@", "jmespath")
    assert same.run('[ "é😀", 1.10 ]') == '["é😀",1.10]'
    for kind in (bytes, bytearray, memoryview):
        result = same.run(kind(b"[ 1 ]"))
        assert (type(result), result) == (bytes, b"[1]")


def test_a_bad_spec_has_a_place():
    with pytest.raises(SpecError) as caught:
        remold.compile(Spec("{a:\n  lenght(b)}", "jmespath", name="sizes"))
    error = caught.value
    assert (error.kind, error.spec, error.line, error.column) == ("spec", "sizes", 2, 3)
    assert error.help == "did you mean `length`?"
    assert str(error).startswith("there is no function named `lenght`\n --> sizes:2:3")


def test_a_likely_mistake_warns():
    with pytest.warns(remold.SpecWarning, match="true"):
        remold.compile("a[?b == true]", "jmespath")


@pytest.mark.parametrize(
    ("record", "kind", "offset", "column"),
    [(b"[1,]", "malformed", 3, None), ('"\ud800"', "malformed", 1, None), (b'"x"', "invalid_type", None, 5)],
)
def test_a_bad_record_has_a_kind_and_a_place(record, kind, offset, column):
    with pytest.raises(RecordError) as caught:
        ABSOLUTE.run(record)
    assert (caught.value.kind, caught.value.offset, caught.value.column) == (kind, offset, column)
    assert ABSOLUTE.run(b"-1") == b"1"


@pytest.mark.parametrize("limit", ["record_bytes", "memory_bytes", "steps"])
def test_limits(limit):
    transform = remold.compile("[*].[@, @]", "jmespath", limits=remold.Limits(**{limit: 1000}))
    with pytest.raises(RecordError) as caught:
        transform.run(json.dumps(list(range(100_000))))
    assert caught.value.kind == "limit"


def test_a_call_has_its_own_context_or_else_the_transforms():
    transform = remold.compile("$rate", "jslt", context={"rate": 1})
    assert transform.run("{}", context={"rate": 2}) == "2"
    assert transform.apply({}, context=remold.Context({"rate": 3})) == 3
    assert transform.run_lines("{}", context='{"rate": 4}') == "4\n"
    assert transform.run("{}") == "1"


def test_batches_raise_the_first_failure():
    with pytest.raises(RecordError, match=r"^in record 3, `abs` needs"):
        ABSOLUTE.run_lines(b'-1\n\n"x"\n{')
    with pytest.raises(RecordError, match=r"^in record 2, malformed"):
        ABSOLUTE.run_many([b"-1", b"{"])


@pytest.mark.parametrize("repeats", [1, 50_000])
def test_batches_go_on_past_failures_that_are_handled(repeats):
    errors = []
    lines = "-1\r\n" * repeats + ' \n"x"\n-3'
    assert ABSOLUTE.run_lines(lines, on_error=errors.append) == "1\n" * repeats + "3\n"
    records = iter([b"-1"] * repeats + [b"", "-3"])
    assert ABSOLUTE.run_many(records, on_error=errors.append) == [b"1"] * repeats + [None, "3"]
    assert [error.record for error in errors] == [repeats + 2, repeats + 1]


def test_a_file_is_streamed_with_its_line_numbers(tmp_path):
    source, errors = tmp_path / "in.jsonl.gz", []
    source.write_bytes(gzip.compress(b"\xef\xbb\xbf" + b"-1234\n" * 400_000 + b"oops\n-2", 1))
    with gzip.open(source) as reader:
        ABSOLUTE.run_file(reader, tmp_path / "out.jsonl", on_error=errors.append)
    assert (tmp_path / "out.jsonl").read_bytes() == b"1234\n" * 400_000 + b"2\n"
    assert [error.record for error in errors] == [400_001]


def test_a_line_past_the_limit_fails_alone():
    transform = remold.compile("@", "jmespath", limits=remold.Limits(record_bytes=100))
    output, errors = io.BytesIO(), []
    transform.run_file(io.BytesIO(b"1\n" + b"7" * 3_000_000 + b"\n2\n{\n"), output, on_error=errors.append)
    assert output.getvalue() == b"1\n2\n"
    assert [(error.record, error.kind) for error in errors] == [(2, "limit"), (4, "malformed")]


def test_a_file_is_replaced_only_on_success(tmp_path):
    file = tmp_path / "numbers.jsonl"
    file.write_text("-1\n")
    file.chmod(0o600)
    ABSOLUTE.run_file(str(file), file)
    with pytest.raises(RecordError):
        ABSOLUTE.run_file(io.BytesIO(b"2\n{"), file)
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("1\n", 0o600)
    assert os.listdir(tmp_path) == [file.name]


def test_a_join_takes_its_rows_from_python():
    transform = remold.compile(JOIN, "pipeline", tables={"pets": iter([{"owner": "7", "name": "Rex"}])})
    expected = {"id": 7, "pets": [{"owner": "7", "name": "Rex"}]}
    assert transform.apply({"id": 7}) == json.loads(transform.run('{"id": 7}')) == expected


def test_a_join_on_a_misspelled_key_fails_a_file():
    transform = remold.compile(JOIN, "pipeline", tables={"pets": '{"owner": 7}'})
    with pytest.raises(ValueError, match="no key column `id`"):
        transform.run_file(io.BytesIO(b'{"ID": 7}'), io.BytesIO())


def test_rows_go_to_their_own_tables():
    transform = remold.compile(EXAMPLES / "bike-trips/load.lat.json")
    trip = json.dumps({"trip-id": "9", "km": "1", "faults": "brake;bell"})
    trips, faults = transform.run_tables(trip).items()
    assert (trips[0], json.loads(trips[1])["trip_id"]) == ("city.bikes.trips", "9")
    assert faults == ("city.bikes.faults", '{"trip_id":"9","part":"BRAKE"}\n{"trip_id":"9","part":"BELL"}\n')
    with pytest.raises(ValueError, match="use `run_tables`"):
        transform.run(trip)
