"""One transform in many threads and processes."""

import json
import multiprocessing
import pickle
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import remold
from remold import RecordError, jmespath


def doubled(number):
    time.sleep(0)
    return number * 2


def test_threads_do_not_see_each_others_records_or_contexts():
    transform = remold.compile("[doubled(.n), $thread]", "jslt", functions={"doubled": doubled})

    def work(thread):
        context = remold.Context({"thread": thread})
        for n in range(100):
            assert transform.apply({"n": n}, context=context) == [2 * n, thread]
            assert transform.run(f'{{"n": {n}}}', context=context) == f"[{2 * n},{thread}]"

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


@pytest.mark.parametrize(
    ("method", "records"),
    [
        ("run", b"[" + b"1," * 200_000 + b"1]"),
        ("run_lines", b"[1]\n" * 100_000),
        ("run_many", [b"[1]"] * 100_000),
    ],
    ids=["run", "run_lines", "run_many"],
)
def test_large_inputs_release_the_gil(method, records):
    run = getattr(remold.compile("sum(@)", "jmespath"), method)
    may_start, has_run = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: may_start.wait() and has_run.set())
    interval, deadline = sys.getswitchinterval(), time.monotonic() + 60
    # The other thread now gets the GIL only if this one gives it up.
    sys.setswitchinterval(600)
    try:
        thread.start()
        may_start.set()
        while not has_run.is_set() and time.monotonic() < deadline:
            run(records)
        assert has_run.is_set()
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_pickle_has_the_options_and_needs_no_files(tmp_path):
    pipeline = {"tables": {"t": {"key": "k"}}, "steps": [{"join": "t", "on": "k"}, {"file": "last.jslt"}]}
    (tmp_path / "all.pipeline.json").write_text(json.dumps(pipeline))
    (tmp_path / "last.jslt").write_text("doubled(.t[0].v) + $extra")
    transform = remold.compile(
        tmp_path / "all.pipeline.json",
        context={"extra": 1},
        functions={"doubled": doubled},
        tables={"t": iter([{"k": "a", "v": 20}])},
        limits=remold.Limits(record_bytes=20),
        engine="interpreter",
    )
    for file in tmp_path.iterdir():
        file.unlink()
    restored = pickle.loads(pickle.dumps(transform))
    assert (restored.run('{"k": "a"}'), restored.engine) == ("41", "interpreter")
    with pytest.raises(RecordError, match="limit of 20 bytes"):
        restored.run('{"k": "a", "more": "than twenty"}')


def test_spawned_processes_run_it_and_send_errors_back():
    transform = remold.compile("doubled(abs(@))", "jmespath", functions={"doubled": doubled})
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(transform.apply, [-1, 2])) == [2, 4]
        assert pool.submit(jmespath.compile("a").search, {"a": 1}).result() == 1
        error = pool.submit(transform.run_lines, '1\n"x"').exception()
        assert (type(error), error.kind, error.record, error.column) == (RecordError, "invalid_type", 2, 13)
        assert pool.submit(jmespath.compile, "a.").exception().lex_position == 2
