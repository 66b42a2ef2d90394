"""Real mrjob, whose Hadoop runner is pointed at Millrace by HADOOP_HOME alone."""

import collections
import json
import random
import sys
from pathlib import Path

import pytest

from cluster import Cluster
from processes import BUILD, run

JOB = Path(__file__).with_name("word_lengths.py")


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path, environment={"HADOOP_HOME": str(BUILD / "lib/millrace/hadoop")})
    cluster.add_worker()
    yield cluster
    cluster.stop()


def mrjob(cluster, *arguments, status=0):
    options = ["--no-conf", "--runner", "hadoop", "--python-bin", sys.executable]
    options += ["--hadoop-tmp-dir", f"file://{cluster.folder}/scratch"]
    environment = cluster.environment | {"TMPDIR": str(cluster.folder)}
    return run(
        sys.executable,
        JOB,
        *options,
        *arguments,
        status=status,
        env=environment,
        cwd=cluster.folder,
    )


def test_steps_with_combiners_counters_and_sorted_values(cluster):
    rng = random.Random(1)
    words = ["".join(rng.choices("abcé", k=rng.randint(1, 5))) for _ in range(3000)]
    for name, share in {"a.txt": words[:1000], "b.txt": words[1000:]}.items():
        (cluster.folder / name).write_text("\n".join(share), encoding="utf-8")
    counts = collections.Counter(words)
    expected = collections.defaultdict(list)
    for word, count in counts.items():
        expected[len(word)].append(f"{count:04} {word}")

    result = mrjob(cluster, "-D", "mapreduce.job.reduces=3", "a.txt", "b.txt")

    rows = [map(json.loads, line.split("\t")) for line in result.stdout.splitlines()]
    assert sorted(map(tuple, rows)) == [
        (n, sorted(expected[n], key=json.dumps)) for n in range(1, 6)
    ]
    assert f"\tText\n\t\tdistinct words={len(counts)}\n\t\tlines=3000\n" in result.stderr
    assert "Combine input records=3000" in result.stderr
    assert not any((cluster.folder / "scratch").iterdir())


def test_a_failed_step_shows_its_traceback(cluster):
    (cluster.folder / "in.txt").write_text("some POISON\n")
    result = mrjob(cluster, "-D", "mapreduce.map.maxattempts=1", "in.txt", status=1)
    cause = result.stderr.partition("Probable cause of failure")[2]
    assert "ValueError: a poisoned word" in cause
    assert "Step 1 of 2 failed" in cause
