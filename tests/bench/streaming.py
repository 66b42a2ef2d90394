"""The same streaming jobs on Millrace and on real Hadoop Streaming."""

import argparse
import os
import subprocess
from pathlib import Path

import millrace
from measure import (
    OUTPUT,
    ROOT,
    WORK,
    Contender,
    generated,
    output_digest,
    print_heading,
    print_row,
    race,
    run_once,
)

from real_hadoop import CLASS_PATH, local_runner_flags

WORDS = r"""awk '{ for (i = 1; i <= NF; i++) print $i "\t1" }'"""
SUM = (
    r"""awk -F '\t' '$1 "" != key { if (NR > 1) print key "\t" sum; key = $1 ""; sum = 0 }"""
    r""" { sum += $2 } END { if (NR) print key "\t" sum }'"""
)
# Each job's input, and its commands.
JOBS = {
    "cat to cat": ("lines", ["-mapper", "cat", "-reducer", "cat"]),
    "awk word count": ("words", ["-mapper", WORDS, "-combiner", SUM, "-reducer", SUM]),
}
CORES = len(os.sched_getaffinity(0))


def hadoop(source: Path, flags: list[str]) -> Contender:
    """The local runner, which is Hadoop with no YARN or HDFS to slow it, on every core."""
    tuning = {
        "mapreduce.local.map.tasks.maximum": CORES,
        "mapreduce.local.reduce.tasks.maximum": CORES,
        "fs.local.block.size": 128 << 20,
        "mapreduce.task.io.sort.mb": 512,
    }
    java = ["java", "-Xmx8g", "-XX:+UseParallelGC", "-cp", CLASS_PATH]
    command = [
        *java,
        "org.apache.hadoop.streaming.HadoopStreaming",
        *local_runner_flags(WORK / "hadoop"),
    ]
    command += [f"-D{name}={value}" for name, value in tuning.items()]
    return Contender("Hadoop", [*command, "-input", source, "-output", OUTPUT, *flags])


def streaming(args: argparse.Namespace, cluster: millrace.Cluster) -> None:
    subprocess.run([ROOT / "tests/interop/streaming/install-hadoop"], check=True)
    print_heading(
        "Streaming: seconds (CPU seconds)", ["Job", "Millrace", "Hadoop Streaming", "Ratio"]
    )
    for name, (shape, commands) in JOBS.items():
        source = args.input or generated(shape, args.size)
        flags = [*commands, "-numReduceTasks", str(CORES)]
        ours, theirs = cluster.job("streaming", source, *flags), hadoop(source, flags)
        race([ours], args.runs, same_job="sort")
        run_once(theirs, watched=False)  # Only once, since it takes minutes.
        if output_digest("sort") != ours.digest:
            raise SystemExit(f"{name}: Millrace and Hadoop disagree")
        times = (f"{each.seconds:.1f} ({each.cpu_seconds:.1f})" for each in (ours, theirs))
        print_row(name, *times, f"{theirs.seconds / ours.seconds:.1f}x")
