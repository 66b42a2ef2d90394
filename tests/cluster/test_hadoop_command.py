"""The `hadoop` command, on this machine's disk. tests/interop runs it on HDFS and under mrjob."""

import gzip
import re

import pytest

from processes import BUILD

HADOOP = BUILD / "lib/millrace/hadoop/bin/hadoop"
JAR = ["jar", "/anywhere/hadoop-streaming-3.3.6.jar"]


@pytest.fixture
def hadoop(laptop):
    laptop.environment = {
        k: v for k, v in laptop.environment.items() if not k.startswith("HADOOP_")
    }
    laptop.environment["MR_DEFAULT_FS"] = "file:///"
    (laptop.folder / "in").write_text("b\na\n")
    return lambda *words, **options: laptop.run(HADOOP, *words, **options)


def configure(laptop, file, name, value):
    pair = f"<name>{name}</name><value>{value}</value>"
    (laptop.folder / file).write_text(f"<configuration><property>{pair}</property></configuration>")
    laptop.environment["HADOOP_CONF_DIR"] = str(laptop.folder)


def test_a_bare_path_reaches_the_local_disk_only_if_told_to(laptop, hadoop):
    del laptop.environment["MR_DEFAULT_FS"]
    path = laptop.folder / "in"
    assert "fs.defaultFS" in hadoop("fs", "-rm", "-r", "-f", path, status=1).stderr
    assert "fs.defaultFS" in hadoop("fs", "-test", "-e", path, status=1).stderr
    assert (
        "fs.defaultFS" in hadoop(*JAR, "-input", f"file://{path}", "-output", "o", status=1).stderr
    )
    assert hadoop("fs", "-cat", f"file://{path}").stdout == "b\na\n"
    assert hadoop("fs", "-fs", "local", "-cat", path).stdout == "b\na\n"

    configure(laptop, "core-site.xml", "fs.default.name", "unknown://store")
    assert "unknown" in hadoop("fs", "-rm", path, status=1, MR_DEFAULT_FS="file:///").stderr
    configure(laptop, "core-site.xml", "fs.defaultFS", "file:///")
    assert "-skipTrash" in hadoop("fs", "-D", "fs.trash.interval=60", "-rm", path, status=1).stderr
    assert hadoop("fs", "-rm", path).stdout == f"Deleted {path}\n"
    assert not path.exists()


def test_files_are_made_listed_moved_and_removed(laptop, hadoop):
    def fs(line, status=0):
        return hadoop("fs", *line.split(), status=status)

    (laptop.folder / "z.gz").write_bytes(gzip.compress(b"packed\n"))
    for line in (
        "-mkdir -p d/e",
        "-put in d",
        "-cp d/in d/e/two",
        "-touchz d/_SUCCESS",
        "-mv z.gz d/e",
    ):
        fs(line)
    assert "File exists" in fs("-mkdir d", 1).stderr
    assert "exists" in fs("-put in d", 1).stderr
    assert "zero-length" in fs("-touchz d/in", 1).stderr

    heading, _, folder, file = fs("-ls d").stdout.splitlines()
    assert heading == "Found 3 items" and folder.startswith("d")
    assert re.fullmatch(r"-[-rwx]{9} +1 \S+ \S+ +4 [-\d]{10} \d\d:\d\d d/in", file)
    assert fs("-ls -R -C d").stdout.split() == ["d/_SUCCESS", "d/e", "d/e/two", "d/e/z.gz", "d/in"]
    assert fs("-ls gone", 1).stderr == "ls: `gone': No such file or directory\n"
    assert fs("-du -s d/in").stdout == "4  4  d/in\n"
    assert fs("-count d").stdout.split()[:2] == ["2", "4"]
    assert fs("-text d/e/*").stdout == "b\na\npacked\n"
    assert (
        fs("-cat gone d/in", 1).stdout
        == fs("-tail d/in").stdout
        == fs("-head d/in").stdout
        == "b\na\n"
    )
    for test, status in {"-d d": 0, "-f d": 1, "-s d/in": 0, "-z d/in": 1, "-e gone": 1}.items():
        assert fs(f"-test {test}", status).stderr == ""

    fs("-getmerge -nl d merged")
    assert (laptop.folder / "merged").read_text() == "\nb\na\n\n"
    fs("-get d/e/two")
    assert (laptop.folder / "two").read_text() == "b\na\n"
    assert "Is a directory" in fs("-rm d", 1).stderr
    assert "not empty" in fs("-rmdir d", 1).stderr
    fs("-rm -r -f -skipTrash d gone")
    assert not (laptop.folder / "d").exists()
    assert "-chmod" in fs("-chmod 777 in", 255).stderr


def test_a_job_logs_and_exits_as_hadoop_does(laptop, hadoop):
    configure(laptop, "mapred-site.xml", "mapreduce.job.reduces", "2")
    job = [*JAR, "-input", "in", "-mapper", "cat", "-output", "out"]
    log = hadoop(*job).stderr
    assert re.search(
        r"^[-\d]+ [:,\d]+ INFO mapreduce.Job: Job job_\d+_0001 completed succ", log, re.M
    )
    assert " map 100% reduce 100%" in log and "\t\tMap input records=2\n" in log
    assert (laptop.folder / "out/part-00001").read_text() == "b\t\n"

    assert hadoop(*job, status=5).stderr.endswith("Streaming Command Failed!\n")
    failed = hadoop(*job, "-reducer", "false", "--overwrite", status=1).stderr
    assert re.search(r"Task Id : attempt_\d+_0001_r_00000[01]_3, Status : FAILED", failed)


def test_other_jars_and_commands_are_refused(hadoop):
    assert "does not run Java jobs" in hadoop("jar", "wc.jar", "WordCount", status=1).stderr
    assert "distcp" in hadoop("distcp", status=1).stderr
    assert re.match(r"Hadoop 3\.\d", hadoop("version").stdout)
    assert "-mapper COMMAND" in hadoop(*JAR, "-help").stdout
