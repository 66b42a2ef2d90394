"""`mr-submit streaming`, where it does more than Hadoop or must fail well."""

import collections
import json
import random
import re
import shlex

import pytest
from laptop import await_end, output_traces, read_parts, read_pids

from processes import PROGRAMS, run, until

SUM = """#!/usr/bin/awk -f
NR > 1 && $1 != key { print key "\\t" sum; sum = 0 }
$1 < key { print "out of order" > "/dev/stderr"; exit 1 }
{ key = $1; sum += $2 }
END { print key "\\t" sum }
"""


def stream(machine, flags, text="a\n", files=None, status=0):
    for name, content in ({"in": text} | (files or {})).items():
        (machine.folder / name).parent.mkdir(exist_ok=True)
        (machine.folder / name).write_bytes(content.encode())
    words = ["streaming", "-input", "in", *shlex.split(flags)]
    return machine.run("mr-submit", *words, status=status)


def script(machine, body, flags="", **options):
    flags += " --max-attempts 1 -files m.sh -mapper m.sh"
    return stream(machine, flags, files={"m.sh": body}, **options)


def counters(result):
    return {name: int(value) for name, value in json.loads(result.stdout)["counters"].items()}


@pytest.mark.parametrize(
    ("mapper", "name", "body"),
    [
        ("m", "m", "\ufeff#!/bin/sh\r\ncat\r\n"),
        ("./m", "m", "cat\r\n"),
        ("sh m.sh", "m.sh", "true\r\ncat\r\n"),
        ("m.py", "m.py", "import sys\r\nprint(sys.stdin.read(), end='')\r\n"),
        ("bin/m.sh", "bin/m.sh", "#!/bin/sh\ncat\n"),
    ],
)
def test_scripts_run_as_people_save_them(laptop, mapper, name, body):
    assert stream(laptop, f"-file {name} -mapper '{mapper}'", files={name: body}).stdout == "a\t\n"


def test_shipped_data_is_untouched_and_modules_are_found(laptop):
    main = """import near, lib.far
print(near.X, lib.far.Y, len(open('d.txt', 'rb').read()), len(open('big').read()))"""
    files = {
        "m.py": main,
        "near.py": "X = 1",
        "lib/far.py": "Y = 2",
        "d.txt": "a\r\n",
        "b": "x" * 2_000_000,
    }
    result = stream(
        laptop, "-files *.py,lib,d.txt --file big=b -mapper 'python3 m.py'", files=files
    )
    assert result.stdout == "1 2 3 2000000\t\n"


def test_commands_may_stop_reading(laptop):
    result = stream(laptop, "-mapper 'head -200000' -reducer 'head -2'", "line\n" * 500_000)
    assert result.stdout == "line\t\n" * 2


def test_all_three_pipes_flow_at_once(laptop):
    text = "".join(f"{n}\t{'v' * 50}\n" for n in range(50_000)) + "long\t" + "v" * 3_000_000 + "\n"
    flood = "yes | head -500000 >&2\nawk '{ print; print > \"/dev/stderr\" }'\n"
    assert script(laptop, flood, "-reducer NONE", text=text).stdout == text


def test_a_line_end_may_straddle_two_reads(laptop):
    body = "printf 'a\\r'; sleep 0.1; printf '\\n'; sleep 0.1; printf '\\nb'"
    assert script(laptop, body, "-reducer NONE").stdout == "a\t\n\t\nb\t\n"


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("echo first >&2; printf last >&2; exit 3", ["`m.sh` exited with code 3: last", "first"]),
        ("kill -9 $$", ["`m.sh` died of signal 9"]),
        ("sleep 1000 & exit 4", ["exited with code 4"]),
        ("#!/no/such/python\n", ["interpreter", "#!/no/such/python"]),
        ("head -c 70000000 /dev/zero", ["a line of more than 64 MiB"]),
    ],
)
def test_a_failure_says_what_happened(laptop, body, says):
    result = script(laptop, body, "-output out", text="a\n" * 300_000, status=1)
    assert all(words in result.stderr for words in says), result.stderr
    assert "pipe" not in result.stderr and "It was on" not in result.stderr
    assert not output_traces(laptop.folder)


def test_a_script_that_was_not_shipped_is_named(laptop):
    result = stream(laptop, "-mapper cat -reducer r.py", files={"r.py": ""}, status=1)
    assert "the reducer `r.py` cannot start" in result.stderr and "-files" in result.stderr


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("-mapper org.example.Mapper", "Java"),
        ("-partitioner com.example.Mine", "com.example.Mine"),
        ("-inputformat SequenceFileInputFormat", "SequenceFileInputFormat"),
        (
            "-outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat",
            "SequenceFileOutputFormat",
        ),
        ("-io typedbytes", "-io"),
        ("-inputreader StreamXmlRecordReader,begin=a,end=b", "-inputreader"),
        ("-D mapred.output.compress=true", "DefaultCodec"),
        ("-D mapred.max.map.failures.percent=5", "mapreduce.map.failures.maxpercent"),
        ("-D mapreduce.job.reduces=many", "mapreduce.job.reduces"),
        ("-D no-value", "NAME=VALUE"),
        ("-partitioner KeyFieldBasedPartitioner -D mapred.text.key.partitioner.options=-x", "-x"),
        ("-files missing.py", "missing.py"),
        ("-files in#a,/bin/sh#a", "both"),
        ("-reducer", "-reducer needs a value"),
        ("-nonsense", "nonsense"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(laptop, flags, says):
    assert says in stream(laptop, flags, status=2).stderr


def test_tuning_is_ignored_with_one_note(laptop):
    flags = (
        "-Dmapreduce.map.java.opts=-Xmx1g -D yarn.a=1 -D mine=2 -D mapred.job.name=n -libjars x.jar"
    )
    (note,) = (line for line in stream(laptop, flags).stderr.splitlines() if "no effect" in line)
    assert note.endswith(": -libjars, mapreduce.map.java.opts, yarn.a")


def test_variables_arrive_whole(laptop):
    body = 'echo "$A|$b_c|$mapreduce_task_attempt_id" | sed "s/_[0-9]*_0001/_N/"'
    result = script(laptop, body, "-cmdenv 'A=x y=z' -D 'b.c=p q'")
    assert result.stdout == "x y=z|p q|attempt_N_m_000000_0\t\n"


def test_nothing_is_written_to_the_task_output_folder_and_then_lost(laptop):
    result = script(laptop, 'mkdir -p "$mapreduce_task_output_dir/side"', status=1)
    assert "Not a directory" in result.stderr


def test_the_number_of_maps_and_the_least_split_are_heeded(laptop):
    def maps(flags):
        return len(stream(laptop, f"-mapper 'wc -l' {flags}", "line\n" * 1000).stdout.splitlines())

    assert maps("-D mapreduce.job.maps=5") == 5
    assert maps("-D mapreduce.job.maps=5 -D mapred.min.split.size=1000000000") == 1


def test_counters_count_each_task_once(laptop):
    body = """echo reporter:counter:g,n,5 >&2; echo reporter:counter:g,n,-1 >&2
echo reporter:counter:bad,1 >&2; case $mapreduce_task_attempt_id in *_0) exit 1; esac"""
    result = stream(laptop, "-files m.sh -mapper m.sh -output out --json", files={"m.sh": body})
    assert {n: v for n, v in counters(result).items() if "/" in n} == {"job/g,n": 4}


@pytest.mark.parametrize("how", ["-combiner sum.awk -reducer sum.awk", "-reducer aggregate"])
def test_combining_holds_across_full_buffers(laptop, how):
    keys = random.Random(1).choices([f"LongValueSum:k{n}" for n in range(500)], k=300_000)
    flags = f"-files sum.awk -mapper cat {how} --memory 16M --split-size 1G -output out --json"
    text = "".join(f"{key}\t1\n" for key in keys)
    counts = counters(stream(laptop, flags + " -cmdenv LC_ALL=C", text, {"sum.awk": SUM}))

    expected = "".join(f"{k}\t{n}\n" for k, n in sorted(collections.Counter(keys).items()))
    assert read_parts(laptop.folder / "out").replace("LongValueSum:", "") == expected.replace(
        "LongValueSum:", ""
    )
    assert counts["map_output_records"] == len(keys)
    assert counts["reduce_input_records"] in (1500, 2000)


def test_a_combiner_may_print_more_than_it_reads(laptop):
    text = "".join(f"{n % 7}\t{n}\n" for n in range(200_000)) + "huge\t" + "v" * 5_000_000 + "\n"
    flags = "-mapper cat -combiner 'sed p' -reducer 'wc -l' --memory 16M --split-size 1G"
    assert stream(laptop, flags, text).stdout == "400001\t\n"  # No buffer holds the huge line.


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("Sum:a\t1", "'Sum:a'"),
        ("LongValueSum:a\t1.5", "'1.5'"),
        (f"LongValueSum:a\t{2**62}\n" * 2, "64 bits"),
    ],
)
def test_aggregate_names_what_it_cannot_add(laptop, line, says):
    assert says in stream(laptop, "-mapper cat -reducer aggregate", line, status=1).stderr


def test_a_silent_command_times_out(laptop):
    result = script(laptop, "sleep 1000", "-D mapreduce.task.timeout=300", status=1)
    assert "progress" in result.stderr


@pytest.mark.parametrize("victim", ["job", "worker"])
@pytest.mark.parametrize("wrapper", ["", "timeout 1000", "setsid"])  # The last two leave the group.
def test_a_cluster_shows_the_status_and_a_kill_leaves_no_process(cluster, wrapper, victim):
    worker = cluster.add_worker()
    pids = cluster.folder / "pids"
    body = f"""{wrapper} sh -c 'sleep 1000 & echo $$ $! > {pids}.new; mv {pids}.new {pids}; wait' &
echo reporter:status:deep in thought >&2; wait"""
    job = script(cluster, body, "-output out -background").stdout.strip()
    until(pids.exists)
    until(lambda: "deep in thought" in str(cluster.api(f"jobs/{job}/tasks")))
    if victim == "job":
        cluster.run("mr-ctl", "kill", job)
    else:
        cluster.workers[worker].kill()
    await_end(read_pids(pids))


def test_the_command_offered_for_debugging_runs_the_same_job(cluster):
    cluster.add_worker()
    body = 'echo "saw $A and $b" >&2; exit 1'
    result = script(cluster, body, "-cmdenv A=1 -D b=2 -output out --json", status=1)
    job = json.loads(result.stdout)["id"]
    on_the_page = cluster.api(f"jobs/{job}/debug")["command"]
    status = cluster.run("mr-ctl", "status", job).stdout
    (in_full,) = re.findall("mr-submit streaming --debug.*", status)
    for command, says in ((on_the_page, "saw (hidden) and 2"), (in_full, "saw 1 and 2")):
        again = run("bash", "-c", f"{PROGRAMS}/{command}", status=1, env=cluster.environment)
        assert says in again.stderr


def test_the_view_token_shows_no_secret(cluster):
    cluster.add_worker()
    secrets = "-cmdenv A=hush -D db.Password=hush -D my.api_key=hush -D db=pg://ann:hush@db/sales"
    result = script(
        cluster, "exit 1", f"{secrets} -D key.fields=shown -output out --json", status=1
    )
    job = json.loads(result.stdout)["id"]
    assert "hush" not in str(cluster.api("jobs"))
    for view in (f"jobs/{job}", f"jobs/{job}/debug"):
        shown = str(cluster.api(view))
        assert "hush" not in shown
        assert "key.fields=shown" in shown
        assert "pg://ann:(hidden)@db/sales" in shown
