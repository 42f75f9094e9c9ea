"""Python functions that specs call."""

import gc
import traceback
import weakref
from datetime import date

import pytest

import remold
from remold import RecordError, SpecError


def compile_with(expression, **functions):
    return remold.compile(expression, "jmespath", functions=functions)


@pytest.mark.parametrize(
    ("lang", "spec"),
    [
        ("jmespath", "{n: scale(n, `3`)}"),
        ("columns", {"n": "scale(n, `3`)"}),
        ("jslt", '{"n": scale(.n, 3)}'),
        ("braces", '{"n": {{ SCALE(message.n, 3) }}}'),
        ("jolt", [{"operation": "modify-overwrite-beta", "spec": {"n": "=scale(@(1,n),3)"}}]),
    ],
)
def test_every_language_calls_them(lang, spec):
    transform = remold.compile(spec, lang, functions={"scale": lambda value, by=2: value * by})
    assert transform.run('{"n": 5}') == '{"n":15}'
    assert transform.apply({"n": 5}) == {"n": 15}


def test_the_signature_gives_the_number_of_arguments():
    functions = {"some": lambda first, second=0: first, "many": lambda first, *rest: rest, "top": max}
    assert compile_with("[some(a), many(a, b, a), top(a, a)]", **functions).apply({"a": 1}) == [
        1,
        [None, 1],
        1,
    ]
    with pytest.raises(SpecError, match="`some` takes 1 to 2 arguments, not 3"):
        compile_with("some(a, a, a)", **functions)
    with pytest.raises(SpecError, match="`many` takes 1 or more arguments, not 0"):
        compile_with("many()", **functions)


def test_one_takes_the_place_of_a_builtin():
    assert compile_with("length(@)", length=lambda _: "mine").apply([]) == "mine"


def test_a_result_becomes_json():
    assert compile_with("f()", f=lambda: (date(2031, 5, 9), range(2))).run("0") == '["2031-05-09",[0,1]]'
    with pytest.raises(RecordError, match="`f` failed: TypeError: a value of type object has no JSON form"):
        compile_with("f()", f=lambda: object()).run("0")


def test_an_exception_fails_its_record_and_is_the_cause():
    errors = []
    assert (
        compile_with("f(@)", f=lambda n: 6 // n).run_lines("2\n0\n{\n3", on_error=errors.append) == "3\n2\n"
    )
    assert [(error.record, error.column, type(error.__cause__)) for error in errors] == [
        (2, 1, ZeroDivisionError),
        (3, None, type(None)),
    ]
    assert "6 // n" in "".join(traceback.format_exception(errors[0].__cause__))


def test_an_interrupt_stops_a_batch():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compile_with("f()", f=interrupted).run_lines("1\n2", on_error=pytest.fail)


def test_an_exception_does_not_show_a_secret():
    context = {"account": {"token": "hun" + "ter2"}}
    transform = remold.compile("parse($account.token)", "jslt", functions={"parse": float}, context=context)
    with pytest.raises(RecordError) as caught:
        transform.apply({})
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_function_may_call_its_own_transform():
    transform = compile_with("@ < `2` ? `1` : @ * below(@)", below=lambda n: transform.apply(n - 1))
    assert transform.run("10") == "3628800"


def test_endless_recursion_is_an_error():
    transform = compile_with("again(@)", again=lambda value: transform.apply(value))
    with pytest.raises(RecordError) as caught:
        transform.apply(1)
    error = caught.value
    while error.__cause__:
        error = error.__cause__
    assert type(error) is RecursionError


def test_an_exception_with_a_long_message_is_the_cause_too():
    with pytest.raises(RecordError) as caught:
        compile_with("f(@)", f=float).apply("é" * 10_000)
    assert type(caught.value.__cause__) is ValueError


def test_a_transform_that_calls_its_owner_is_collected():
    class Owner:
        def __init__(self):
            self.transform = compile_with("rate()", rate=self.rate)

        def rate(self):
            return 2

    owner = Owner()
    assert owner.transform.apply({}) == 2
    reference = weakref.ref(owner)
    del owner
    gc.collect()
    assert reference() is None
