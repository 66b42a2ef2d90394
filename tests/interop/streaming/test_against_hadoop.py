"""The same command lines go to real Hadoop Streaming and to Millrace, whose parts must agree."""

import bz2
import gzip
import itertools
import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from processes import BUILD, clean_environment, run
from real_hadoop import CLASS_PATH, local_runner_flags

HADOOP = BUILD / "lib/millrace/hadoop/bin/hadoop"
LIB = "org.apache.hadoop.mapred.lib."
BY_FIELDS = f"-partitioner {LIB}KeyFieldBasedPartitioner"
KEY_VALUE = "-inputformat KeyValueTextInputFormat"


def order(options):
    comparator = f"mapreduce.job.output.key.comparator.class={LIB}KeyFieldBasedComparator"
    return f"-D {comparator} -D 'mapreduce.partition.keycomparator.options={options}'"


def key_fields(count):
    return f"-D stream.num.map.output.key.fields={count}"


def partition(options):
    return f"-D 'mapreduce.partition.keypartitioner.options={options}'"


def reducers(count):
    return f"-D mapreduce.job.reduces={count}"


COUNT = "-files words.awk,sum.awk -mapper words.awk -reducer sum.awk"
CATS = "-mapper cat -reducer cat"
DOTS = "-D stream.map.output.field.separator=. -D mapreduce.map.output.key.field.separator=."

# Each line's order within a part is fixed, apart from among lines with the same first field.
JOBS = {
    "cat": f"{CATS} -input text",
    "no-reducer": "-mapper cat -input table -numReduceTasks 4",
    "no-mapper": "-input poem -numReduceTasks 3",
    "word-count": f"{COUNT} -input text -numReduceTasks 7",
    "combiner": f"{COUNT} -combiner sum.awk -input text -input poem -numReduceTasks 3",
    "odd-lines": f"{CATS} -input odd -numReduceTasks 2",
    "odd-output": "-files odd.sh -mapper odd.sh -reducer odd.sh -input poem",
    "map-only": "-mapper 'cut -f2,3' -reducer NONE -input table",
    "map-only-by-count": f"{reducers(0)} -mapper 'tr a-z A-Z' -reducer false -input odd",
    "quotes": """-mapper "sed  -e's/a b/X/' -e 's/e/E E/g'" -numReduceTasks 0 -input poem""",
    "compressed-input": f"{COUNT} -input packed",
    "globs-and-lists": f"{COUNT} -input '{{text,poem}},packed/*.gz' poem",
    "recursive": f"-D mapreduce.input.fileinputformat.input.dir.recursive=true {COUNT} -input tree",
    "empty-input": "-mapper 'wc -l' -reducer 'wc -l' -input empty -numReduceTasks 3",
    "lazy-output": f"{CATS} -input one -numReduceTasks 5 -lazyOutput",
    "gzip-output": "-D mapreduce.output.fileoutputformat.compress=true -D mapred.output.compression"
    f".codec=org.apache.hadoop.io.compress.GzipCodec {COUNT} -input text -numReduceTasks 2",
    "record-delimiter": "-D textinputformat.record.delimiter=, -mapper cat -input poem",
    "key-value": f"{KEY_VALUE} -mapper 'cat -A' -input odd",
    "key-value-comma": "-D key.value.separator.in.input.line=,; -D stream.map.input.field.separator"
    f"=:: {KEY_VALUE} -mapper cat -input poem",
    "key-value-no-mapper": f"{KEY_VALUE} -reducer 'uniq -c' -input counts -numReduceTasks 2",
    "n-line": "-D mapreduce.input.lineinputformat.linespermap=3"
    f" -inputformat {LIB}NLineInputFormat -mapper 'cat -n' -input poem",
    "offsets": "-D stream.map.input.ignoreKey=false -mapper cat -reducer NONE -input odd",
    "separators": "-D stream.map.output.field.separator=, -D stream.reduce.input.field.separator=@@"
    " -D stream.reduce.output.field.separator=e -D stream.num.reduce.output.key.fields=2"
    f" -D mapreduce.output.textoutputformat.separator=' | ' {CATS} -input poem",
    "configuration-file": f"-conf job.xml {CATS} -input poem",
    "environment": "-D my.own-setting=x=y -D other=${my.own-setting}! -files variables.sh"
    " -cmdenv A=1 -cmdenv B=2 -mapper variables.sh -reducer variables.sh -input one",
    "shipped-files": "-files poem#verse,tree -archives kit.zip#z,kit.tgz#t"
    " -mapper 'cat - verse tree/a z/a t/b/c' -input one",
    "ignored-exit": "-D stream.non.zero.exit.is.failure=false -mapper 'grep nothing' -input poem",
    "partition-by-string": f"{BY_FIELDS} {CATS} -input table -numReduceTasks 5",
    "aggregate": "-files aggregate.awk -mapper aggregate.awk -reducer aggregate -input table"
    " -numReduceTasks 2",
}
# These leave no two lines' order open.
ORDERED_JOBS = {
    "secondary-sort": f"{key_fields(4)} {partition('-k1,1')} {reducers(4)} {BY_FIELDS} {CATS}"
    " -input table",
    "numbers-down": f"{key_fields(4)} {order('-k1,1 -k2,2nr -k4,4n')} {partition('-k1,1')}"
    f" {reducers(3)} {BY_FIELDS} {CATS} -input table",
    "fractions": f"{key_fields(4)} {order('-k3,3n -k4r')} {CATS} -input table",
    "global-flags": f"{key_fields(4)} {order('-r -k 1.2,1.3 -k2n -k4')} {CATS} -input table",
    "whole-key": f"{order('-nr')} -mapper 'cut -f4' -reducer cat -input table",
    "dotted": f"{DOTS} {key_fields(4)} {order('-k2,2nr -k1')} -D num.key.fields.for.partition=2"
    f" {reducers(5)} {BY_FIELDS} {CATS} -input addresses",
    "partition-by-bytes": f"{key_fields(4)} {partition('-k1.2,1.3 -k9,9 -k3')} {reducers(6)}"
    f" {BY_FIELDS} {CATS} -input table",
    "combiner-with-long-keys": f"{key_fields(2)} {partition('-k1,1')} {reducers(2)} {BY_FIELDS}"
    " -mapper 'cut -f1,4' -combiner 'cut -f1,2' -reducer 'cat -A' -input table",
}
ALL_JOBS = JOBS | ORDERED_JOBS

SCRIPTS = {
    "words.awk": '#!/usr/bin/awk -f\n{ for (i = 1; i <= NF; i++) print $i "\\t1" }\n',
    "sum.awk": """#!/usr/bin/awk -f
BEGIN { FS = OFS = "\\t" }
NR > 1 && $1 "" != key { print key, sum; sum = 0 }
{ key = $1 ""; sum += $2 }
END { if (NR) print key, sum }
""",
    "aggregate.awk": """#!/usr/bin/awk -f
BEGIN { FS = OFS = "\\t" }
{
  print "LongValueSum:sum:" $1, $2; print "longvaluemax:max " $1, $2
  print "LongValueMin:min " $1, $2; print "DoubleValueSum:real " $1, $2 / 4
  print "DoubleValueSum:huge " $1, $2 "e8"; print "DoubleValueSum:tiny " $4 % 1000, "1.5e-5"
  print "StringValueMax:last " $1, $3; print "StringValueMin:first " $1, $3
  print "UniqValueCount:kinds " $1, $2; print "ValueHistogram:spread " $1, $2 % 3
  print "ValueHistogram:weighed " $1, $2 % 4, $4
}
""",
    "odd.sh": "#!/bin/sh\nsort\nprintf 'cr\\rcrlf\\r\\n\\n\\tv\\nk\\t\\na\\tb\\tc\\nlast'\n",
    "variables.sh": """#!/bin/sh
sort
env | grep -E '^(A|B|my_own_setting|other|mapreduce_task_(ismap|partition)|mapred_task_is_map)='
env | grep -E '^(mapreduce_map|map)_input_(file|start|length)='
env | grep -E '^mapreduce_job_reduces='
""",
    "job.xml": """<configuration>
<property><name>mapred.reduce.tasks</name><value> 3 </value></property>
<property><name>stream.map.output.field.separator</name><value> </value></property>
</configuration>""",
}


def write_inputs(folder):
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdeé水🌊", k=rng.randint(1, 6))) for _ in range(400)]
    text = "".join(" ".join(rng.choices(words, k=rng.randint(0, 9))) + "\n" for _ in range(3000))
    fractions = ["-10.5", "-2", "-0.25", "0", "0.125", "007", "7.5", "12", "1234567890123456789012"]
    rows = [
        f"{rng.choice(words[:25])}\t{rng.randint(-50, 50)}\t{rng.choice(fractions)}\t{n}\n"
        for n in rng.sample(range(1000), 600)
    ]
    addresses = rng.sample(list(itertools.product([1, 9, 10, 11, 200], repeat=4)), 200)
    files: dict[str, str | bytes] = {
        "text": text,
        "table": "".join(rows),
        "counts": "a\t1\nb\t1\na\t1\nc\n",
        "addresses": "".join("{}.{}.{}.{}.x\n".format(*address) for address in addresses),
        "poem": "the wheel, the weir\nturns a bucket\nover, and over, again\n\nhere\nthere\nend",
        "odd": b"\xef\xbb\xbfmark\r\ncr\rtab\t\n\tno key\n\n\xff\xfe\x00\t\x80\nx\ty\tz\n"
        + b"long" * 100_000,
        "one": "only\n",
        "empty": "",
        "packed/a.gz": gzip.compress(b"one two\n") + gzip.compress(b"two three\n"),
        "packed/b.bz2": bz2.compress(text.encode()),
        "packed/_hidden": "unseen\n",
        "tree/a": "root\n",
        "tree/b/c": "leaf\n",
    }
    for name, content in (files | SCRIPTS).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    for name in SCRIPTS:
        (folder / name).chmod(0o755)
    shutil.make_archive(str(folder / "kit"), "zip", folder / "tree")
    run("tar", "-czf", folder / "kit.tgz", "-C", folder / "tree", "a", "b")


def words_of(job, output):
    return [*shlex.split(ALL_JOBS[job]), "-output", f"{output}/{job}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the inputs, and Hadoop's output for every job."""
    folder = tmp_path_factory.mktemp("streaming")
    write_inputs(folder)
    flags = [*local_runner_flags(folder / "scratch"), "-D", "mapreduce.task.io.sort.mb=4"]
    java = ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", CLASS_PATH]
    hadoop = subprocess.run(
        [*java, Path(__file__).with_name("RunJobs.java")],
        input="\0\0".join("\0".join(flags + words_of(job, "hadoop")) for job in ALL_JOBS),
        cwd=folder,
        env=clean_environment(folder) | {"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=900,
    )
    statuses = re.findall(r"^status=(\d+)$", hadoop.stdout, re.MULTILINE)
    assert dict(zip(ALL_JOBS, statuses, strict=False)) == dict.fromkeys(ALL_JOBS, "0"), (
        hadoop.stderr
    )
    return folder


def read_output(folder, ordered):
    """Each file's lines. Unless `ordered`, the values of each run of equal keys are sorted."""
    files = {}
    for path in folder.glob("[!.]*"):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        runs = itertools.groupby(content.split(b"\n"), lambda line: line.split(b"\t")[0])
        files[path.name] = [
            line for _, lines in runs for line in (lines if ordered else sorted(lines))
        ]
    return files


@pytest.mark.parametrize("job", ALL_JOBS)
def test_parts_agree(folder, job):
    environment = clean_environment(folder) | {"MR_DEFAULT_FS": "file:///", "LC_ALL": "C.UTF-8"}
    run(HADOOP, "jar", "hadoop-streaming.jar", *words_of(job, "ours"), cwd=folder, env=environment)
    ordered = job in ORDERED_JOBS
    theirs = read_output(folder / "hadoop" / job, ordered)
    assert len(theirs) > 1
    assert read_output(folder / "ours" / job, ordered) == theirs
