"""A user with no cluster, and what the suites here share."""

import os
import subprocess
from pathlib import Path

from processes import BUILD, PROGRAMS, clean_environment, run, until

UNRULY = BUILD / "tests/cluster/jobs/unruly.so"


class Laptop:
    """Runs programs in a folder of its own, with no master set."""

    def __init__(self, folder):
        self.folder = folder
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.environment = clean_environment(folder) | {"TMPDIR": str(self.temporary)}
        self.processes = []

    def run(self, program, *arguments, status=0, **variables):
        environment = self.environment | variables
        return run(PROGRAMS / program, *arguments, status=status, env=environment, cwd=self.folder)

    def start(self, program, *arguments, **options):
        command = [PROGRAMS / program, *arguments]
        process = subprocess.Popen(command, env=self.environment, cwd=self.folder, **options)
        self.processes.append(process)
        return process

    def submit(self, job, text, *options, **expected):
        (self.folder / "in").write_text(text)
        return self.run("mr-submit", job, "--input", "in", *options, **expected)

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()


def start_hanging_job(machine, *options, **popen_options):
    """Returns mr-submit, once a task hangs, and the ids of that task and of its child."""
    report, source = machine.folder / "pids", machine.folder / "in"
    source.write_text(f"fork {report}\nhang\n")
    paths = ["--input", source, "--output", machine.folder / "out"]
    submit = machine.start("mr-submit", UNRULY, *paths, *options, **popen_options)
    until(report.exists)
    return submit, read_pids(report)


def read_pids(report):
    return [int(pid) for pid in report.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def await_end(pids):
    until(lambda: not any(map(is_running, pids)))


def read_parts(folder):
    return "".join(part.read_text() for part in sorted(folder.glob("part-*")))


def output_traces(folder):
    """The output `out`, and anything staged beside it."""
    return [name for name in os.listdir(folder) if name == "out" or name.startswith(".")]
