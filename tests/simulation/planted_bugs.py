#!/usr/bin/env python3
"""Shows that the simulation has teeth: plants one bug at a time in the scheduler, and expects a
seed to catch each. Run it from the project's root after ./dev build; it changes no source file."""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

BUILD = Path("build").resolve()


class Bug(NamedTuple):
    what: str
    file: str
    right: str
    wrong: str


BUGS = [
    Bug("a changed map output is ignored", "results.cc", "if (changed)", "if (changed && false)"),
    Bug(
        "running reducers survive a changed map output",
        "map_outputs.cc",
        "run.Stop(*reducer, pb::AttemptStatus::LOST, reason);",
        "(void)reducer;",
    ),
    Bug("a redone map is counted twice", "job.cc", "count(task.result, -1);", ""),
    Bug(
        "an attempt whose assignment was lost is waited for",
        "scheduler_workers.cc",
        "if (there) {",
        "if (true) {",
    ),
    Bug(
        "a lost attempt is charged to its task",
        "job.cc",
        "task.failures += attempt.state == pb::AttemptStatus::FAILED;",
        "task.failures += attempt.state != pb::AttemptStatus::SUCCEEDED;",
    ),
    Bug("attempt ids repeat after a restart", "scheduler.cc", "= incarnation *", "= 0 *"),
    Bug(
        "workers are not told the splitters",
        "run.cc",
        "if (told.job && told.splitters == splitters)",
        "if (told.job)",
    ),
]


def build_with(bug: Bug, folder: Path) -> Path:
    """Links the test with a faulty object ahead of the library that holds the sound one."""
    source = Path("master/scheduler", bug.file).resolve()
    text = source.read_text()
    if text.count(bug.right) != 1:
        sys.exit(f"{source} no longer has exactly one '{bug.right}'")
    faulty = folder / bug.file
    faulty.write_text(text.replace(bug.right, bug.wrong))
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    compiler = shlex.split(next(c["command"] for c in commands if c["file"] == str(source)))
    flags = compiler[: compiler.index("-o")]
    subprocess.run([*flags, "-w", "-O0", "-c", faulty, "-o", folder / "bug.o"], check=True)

    steps = subprocess.check_output(["ninja", "-t", "commands", "simulation_test"], cwd=BUILD)
    link = [word for word in shlex.split(steps.decode().splitlines()[-1]) if word not in "&&:"]
    link[link.index("-o") + 1] = str(folder / "test")
    subprocess.run([link[0], folder / "bug.o", *link[1:]], cwd=BUILD, check=True)
    return folder / "test"


def main() -> int:
    missed = 0
    for bug in BUGS:
        with tempfile.TemporaryDirectory() as folder:
            test = build_with(bug, Path(folder))
            result = subprocess.run(
                [test, "--gtest_filter=*EveryStorm"], capture_output=True, text=True
            )
        caught = re.search(r"SEED=.*", result.stdout)
        missed += caught is None
        print(f"{bug.what}: {caught[0] if caught else 'NOT CAUGHT'}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
