"""mr-submit with no cluster: its options, output, exit statuses and signals."""

import gzip
import json
import os
import pty
import signal
import subprocess

import pytest
from laptop import UNRULY, await_end, output_traces, read_parts, start_hanging_job

from processes import until


def test_only_the_parts_go_to_standard_output_and_nothing_is_left(laptop):
    result = laptop.submit("wordcount", "b a\nb\n")
    assert result.stdout == "a\t1\nb\t2\n"
    assert "embedded cluster" in result.stderr.splitlines()[0]
    assert "2 records" in result.stderr
    assert not list(laptop.temporary.iterdir())


def test_several_workers_shuffle_over_http(laptop):
    lines = [f"{n * 7919 % 5000:04}\n" for n in range(5000)]
    options = ["--workers", "3", "--slots", "1", "--reducers", "4", "--split-size", "1K"]
    result = laptop.submit("sort", "".join(lines), *options, "--output", "out", "--json")
    summary = json.loads(result.stdout)
    assert read_parts(laptop.folder / "out") == "".join(sorted(lines))
    assert summary["state"] == "succeeded"
    assert summary["counters"]["shuffle_http_bytes"] > 0


def test_a_long_temporary_path_is_no_obstacle(laptop):
    deep = laptop.folder / ("d" * 150)
    deep.mkdir()
    assert laptop.submit("dedup", "a\na\n", TMPDIR=str(deep)).stdout == "a\n"


def test_input_takes_an_expanded_glob_and_the_job_may_follow(laptop):
    for name in ("day=2", "day=1"):
        (laptop.folder / name).write_text(name + "\n")
    result = laptop.run("mr-submit", "--param", "pattern=.", "--input", "day=2", "day=1", "grep")
    assert result.stdout == "day=2\nday=1\n"


def test_a_job_with_tags_takes_tagged_inputs(laptop):
    tags = json.loads(laptop.run("mr-submit", "join", "--describe", "--json").stdout)["input_tags"]
    inputs = []
    for number, tag in enumerate(tags):
        (laptop.folder / f"table{number}").write_text(f"7,value{number}\n")
        inputs += ["--input", f"{tag['name']}=table{number}"]
    assert laptop.run("mr-submit", "join", *inputs).stdout == "7\tvalue0\tvalue1\n"


def test_escapes_and_compression(laptop):
    laptop.submit("sort", "b\0a", "--record-delimiter", r"\0", "--compress", "gzip", "--output=out")
    assert gzip.decompress((laptop.folder / "out/part-r-00000.gz").read_bytes()) == b"a\nb\n"


def test_list_and_describe(laptop):
    assert "\nwordcount " in laptop.run("mr-submit", "--list").stdout
    described = laptop.run("mr-submit", "earliest-hire", "--describe").stdout
    assert "--file departments=PATH" in described
    assert "Map, Combine, Reduce" in described
    assert "wordcount" in laptop.run("mr-submit", "wc", "--describe", status=2).stderr
    assert "unruly" in laptop.run("mr-submit", "--list", "--plugin-dir", UNRULY.parent).stdout


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("", "--list"),
        ("wordcount", "--input"),
        ("wordcount --inptu in", "did you mean --input?"),
        ("wordcount --input", "--input needs a value"),
        ("wordcount --input in --output --overwrite", "--output needs a value"),
        ("wordcount --input in --output a --output b", "--output takes one value"),
        ("wordcount --input in --memory 1M", "the least is 16M"),
        ("wordcount --input in --task-timeout 10", "with a unit"),
        ("wordcount --input in --reducers 10001", "from 0 to 10000"),
        ("wordcount --input in --compress xz", "gzip or zstd"),
        ("wordcount --input in --json", "--output"),
        ("wordcount --input in --output out --detach", "--master"),
        ("wordcount --input in --master localhost", "--output"),
        ("wordcount --input in --master localhost --workers 2", "--local"),
        ("wordcount --input in --master http://head:7070", "HOST:PORT"),
        ("grep --input in --param pattern", "KEY=VALUE"),
        ("grep --input in --param pattern=a --param pattern=b", "twice"),
        ("earliest-hire --input in --file departments=nowhere", "nowhere"),
        ("earliest-hire --input in --file departments=pipe", "pipe or a device"),
        ("earliest-hire --input in --file departments=huge", "may have 1"),
        ("join --input in", "one of left, right, as in --input left=/"),
        ("count.py --input in", "streaming"),
        ("nowhere.cc --input in", "nowhere.cc"),
    ],
)
def test_a_mistake_is_refused_with_the_way_out(laptop, command, says):
    (laptop.folder / "in").write_text("a\n")
    os.mkfifo(laptop.folder / "pipe")
    with open(laptop.folder / "huge", "wb") as sparse:
        sparse.truncate(2 << 30)
    result = laptop.run("mr-submit", *command.split(), status=2)
    assert says in result.stderr
    assert bool(result.stdout) == ("--json" in command)


@pytest.mark.parametrize(("command", "says"), [("stat", "jobs, status"), ("fs list", "ls, cat")])
def test_an_unknown_command_is_refused_with_the_known_ones(laptop, command, says):
    assert says in laptop.run("mr-ctl", *command.split(), status=2).stderr


@pytest.mark.parametrize(("job", "status"), [("sort-numbers", 1), ("no-such-job", 2)])
def test_json_is_printed_on_failure_too(laptop, job, status):
    result = laptop.submit(job, "1\n2x\n", "--output", "out", "--json", status=status)
    summary = json.loads(result.stdout)
    assert summary["state"] == "failed"
    assert summary["failure"]["refused"] == (status == 2)


def test_a_reader_that_leaves_early_is_no_error_but_a_full_disk_is(laptop):
    (laptop.folder / "in").write_text("line\n" * 100_000)
    submit = laptop.start("mr-submit", "sort", "--input", "in", stdout=subprocess.PIPE)
    assert submit.stdout.readline() == b"line\n"
    submit.stdout.close()
    assert submit.wait() == 0
    with open("/dev/full", "wb") as full:
        assert laptop.start("mr-submit", "sort", "--input", "in", stdout=full).wait() == 1
    assert not list(laptop.temporary.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_kills_the_job_and_cleans_up(laptop, stop):
    submit, pids = start_hanging_job(laptop)
    submit.send_signal(stop)
    assert submit.wait() == 1
    await_end(pids)
    assert not output_traces(laptop.folder)
    assert not list(laptop.temporary.iterdir())


def test_the_next_run_cleans_up_after_one_that_was_killed(laptop):
    submit, pids = start_hanging_job(laptop)
    laptop.submit("wordcount", "a\n")
    assert len(list(laptop.temporary.iterdir())) == 1, "a live run's folder must stay"
    submit.kill()
    submit.wait()
    await_end(pids)
    laptop.submit("wordcount", "a\n", "--output", "out")
    assert output_traces(laptop.folder) == ["out"]
    assert not list(laptop.temporary.iterdir())


def test_a_terminal_gets_bars_and_a_file_gets_lines(laptop):
    laptop.environment["TERM"] = "xterm"
    ours, theirs = pty.openpty()
    submit, _ = start_hanging_job(laptop, stderr=theirs)
    os.close(theirs)
    shown = b""
    while shown.count(b"  map    [") < 2:
        shown += os.read(ours, 4096)
    assert b"\x1b[J" in shown
    submit.terminate()
    assert submit.wait() == 1
    os.close(ours)

    log = laptop.folder / "log"
    with open(log, "wb") as file:
        start_hanging_job(laptop, stderr=file)
    until(lambda: "reduce 0%" in log.read_text())
    assert "\x1b" not in log.read_text()
    assert "http://127.0.0.1:" in log.read_text()


def test_settings_come_from_the_file_then_the_environment_then_the_command_line(laptop):
    (laptop.folder / "mine.toml").write_text("slots = 3\n")
    config = ["--config", "mine.toml"]
    assert "3 slots" in laptop.submit("dedup", "", *config).stderr
    assert "4 slots" in laptop.submit("dedup", "", *config, MR_SLOTS="4").stderr
    assert "5 slots" in laptop.submit("dedup", "", *config, "--slots", "5", MR_SLOTS="4").stderr


@pytest.mark.parametrize("program", ["mr-master", "mr-worker", "mr-submit", "mr-ctl"])
def test_every_program_has_help_and_refuses_an_unknown_key(laptop, program):
    assert f"Examples:\n  {program}" in laptop.run(program, "--help").stdout
    assert "Millrace" in laptop.run(program, "--version").stdout
    (laptop.folder / "bad.toml").write_text("\ncolour = 'red'\n")
    words = ["jobs"] if program == "mr-ctl" else []
    refusal = laptop.run(program, *words, "--config", "bad.toml", status=2).stderr
    assert "bad.toml:2: colour" in refusal
