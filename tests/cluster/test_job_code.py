"""Whatever job code does costs one attempt, and the user is told what it was."""

import json

import pytest
from laptop import UNRULY, await_end, output_traces, read_pids


@pytest.mark.parametrize(
    ("line", "options", "says"),
    [
        ("crash here", [], "SIGSEGV"),
        ("abort here", [], "SIGABRT"),
        ("recurse here", [], "SIGSEGV"),
        ("exit here", [], "exited with status 0"),
        ("throw tantrum", [], "tantrum"),
        ("hang here", ["--task-timeout", "2s"], "--task-timeout"),
        ("hoard here", ["--memory-limit", "200M", "--memory", "16M"], "--memory-limit"),
    ],
)
def test_the_last_attempt_shows_its_cause_record_and_log(laptop, line, options, says):
    text = f"say last words\n{line}\n"
    options = [*options, "--max-attempts", "2", "--output", "out"]
    shown = laptop.submit(UNRULY, text, *options, status=1).stderr
    for words in (says, line, "| last words", "map 0, attempt 2", "--debug"):
        assert words in shown
    assert not output_traces(laptop.folder)


def test_a_crash_that_does_not_recur_leaves_exact_counters(laptop):
    text = "count sheep\ncrash-once\ncount sheep\n"
    result = laptop.submit(UNRULY, text, "--slots", "1", "--output", "out", "--json")
    summary = json.loads(result.stdout)
    assert summary["counters"]["job/sheep"] == 2
    assert summary["stages"][0]["failed_attempts"] == 1
    assert "sheep = 2" in result.stderr


def test_slow_progress_is_not_a_hang(laptop):
    options = ["--task-timeout", "3s", "--max-attempts", "1"]
    assert laptop.submit(UNRULY, "nap\n" * 200, *options).stdout == "nap\t200\n"


def test_attempts_share_a_warm_process_but_not_its_globals(laptop):
    options = ["--slots", "1", "--split-size", "11"]
    counts = laptop.submit(UNRULY, "global\npid\n" * 5, *options).stdout.splitlines()
    assert "1\t5" in counts
    assert [line.split("\t")[1] for line in counts] == ["5", "5"]


def test_a_finished_attempt_leaves_no_process(cluster):
    cluster.add_worker(1)
    report = cluster.folder / "pids"
    (cluster.folder / "in").write_text(f"fork {report}\n")
    cluster.run("mr-submit", UNRULY, "--input", "in", "--output", "out")
    await_end(read_pids(report))


def test_only_the_end_of_a_flood_is_kept(laptop):
    options = ["--max-attempts", "1", "--output", "out", "--json"]
    result = laptop.submit(UNRULY, "flood\nsay the end\ncrash\n", *options, status=1)
    tail = json.loads(result.stdout)["failure"]["log_tail"]
    assert tail.endswith("x\nthe end\n")
    assert len(tail) == 8192


def test_the_environment_holds_no_secret_unless_it_is_passed(laptop):
    names = ["AWS_SECRET_ACCESS_KEY", "MR_CREDENTIALS", "DATABASE_PASSWORD"]
    variables = dict.fromkeys(names, "hush") | {"WANTED": "yes"}
    seen = laptop.submit(UNRULY, "environment\n", "--pass-env", "WANTED", **variables).stdout
    assert "hush" not in seen
    assert "WANTED=yes" in seen
    assert "PATH=" in seen


def test_too_many_counters_fail_the_job(laptop):
    text = "".join(f"count c{n}\n" for n in range(1001))
    assert "counters" in laptop.submit(UNRULY, text, status=1).stderr
