"""Timing commands against each other, and checking that they agree."""

import hashlib
import math
import mmap
import os
import re
import shutil
import statistics
import subprocess
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = Path(os.environ.get("MR_BENCH_DIR", ROOT / "build/bench"))
OUTPUT = WORK / "output"
WARM_BYTES = int(os.environ.get("MR_BENCH_WARM_GIB", "4")) << 30


@dataclass
class Contender:
    """A command that writes to OUTPUT. If it prints `seconds=S`, that is taken as its time."""

    name: str
    command: Sequence[str | Path]
    daemons: Sequence[int] = ()  # Processes that work for it.
    times: list[float] = field(default_factory=list)
    cpu_times: list[float] = field(default_factory=list)
    peak_memory: int = 0  # Anonymous, of all its processes together.
    largest_process: int = 0
    digest: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    @property
    def cpu_seconds(self) -> float:
        return statistics.median(self.cpu_times)


def generated(shape: str, size: int) -> Path:
    path = WORK / f"{shape}-{size}"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        with open(draft := WORK / "draft", "wb") as file:
            command = [str(ROOT / "build/tests/mr-generate"), shape, str(size)]
            subprocess.run(command, stdout=file, check=True)
            os.fsync(file.fileno())
        draft.rename(path)
    return path


def read_proc(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:  # The process has just ended.
        return ""


def family(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for path in lists for child in read_proc(path).split()]
    return [pid, *(member for child in children for member in family(child))]


def anonymous_memory(pid: int) -> int:
    found = re.search(r"RssAnon:\s*(\d+)", read_proc(Path(f"/proc/{pid}/status")))
    return int(found[1]) << 10 if found else 0


def busy_seconds() -> float:
    """The whole machine's CPU time, which takes in the kernel's work for the job."""
    user, nice, system, _, _, irq, softirq = Path("/proc/stat").read_text().split()[1:8]
    return sum(map(int, (user, nice, system, irq, softirq))) / os.sysconf("SC_CLK_TCK")


def watch_memory(contender: Contender, process: subprocess.Popen[str]) -> None:
    while process.returncode is None:
        roots = [process.pid, *contender.daemons]
        try:
            sizes = [anonymous_memory(pid) for root in roots for pid in family(root)]
        except OSError:
            continue
        contender.peak_memory = max(contender.peak_memory, sum(sizes))
        contender.largest_process = max(contender.largest_process, *sizes)
        time.sleep(0.01)


def clear_output() -> None:
    if OUTPUT.is_dir():
        shutil.rmtree(OUTPUT)
    OUTPUT.unlink(missing_ok=True)


def warm_free_memory() -> None:
    """Touches some memory and frees it.

    A virtual machine may give idle memory back to its host, and then pay dearly to touch it again.
    Without this, each contender's time would depend on how much the one before it had just freed.
    """
    if WARM_BYTES > 0:
        with mmap.mmap(-1, WARM_BYTES, flags=mmap.MAP_PRIVATE) as memory:
            memory.madvise(mmap.MADV_HUGEPAGE)
            memory[:: mmap.PAGESIZE] = bytes(WARM_BYTES // mmap.PAGESIZE)


def run_once(contender: Contender, watched: bool) -> None:
    clear_output()
    warm_free_memory()
    cpu_start, start = busy_seconds(), time.perf_counter()
    with subprocess.Popen(
        contender.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=WORK
    ) as process:
        if watched:
            threading.Thread(target=watch_memory, args=(contender, process), daemon=True).start()
        printed = process.communicate()[0]
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise SystemExit(f"{contender.name} failed: {contender.command}\n{printed}")
    own_time = re.search(r"^seconds=(.*)$", printed, re.MULTILINE)
    contender.times.append(float(own_time[1]) if own_time else seconds)
    contender.cpu_times.append(busy_seconds() - cpu_start)


def rounded(mean: bytes) -> str:
    """To nine digits. The factor keeps means off the ties, where a last bit would decide."""
    return f"{float(mean) * math.pi:.9g}"


def output_digest(job: str) -> str:
    """Of the lines in order for a sort, and else in any order."""
    paths = sorted(OUTPUT.glob("part-*")) if OUTPUT.is_dir() else [OUTPUT]
    digest, total = hashlib.sha1(), 0
    for path in paths:
        with open(path, "rb") as file:
            if job.startswith("sort"):
                while chunk := file.read(1 << 20):
                    digest.update(chunk)
            elif job == "average":
                total += sum(hash((n, rounded(m))) for n, m in map(bytes.split, file))
            else:
                total += sum(map(hash, file))
    return f"{digest.hexdigest()}{total}"


def race(contenders: Sequence[Contender], runs: int, same_job: str = "") -> None:
    """Runs each in turn, `runs` times over. With `same_job`, their outputs must agree.

    A first round warms the caches, and finds the peak memory. Its times count only if `runs` is 0.
    """
    for contender in contenders:
        run_once(contender, watched=True)
        if same_job:
            contender.digest = output_digest(same_job)
        if contender.digest != contenders[0].digest:
            raise SystemExit(f"{same_job}: {contender.name} and {contenders[0].name} disagree")
        if runs > 0:
            contender.times.clear()
            contender.cpu_times.clear()
    for _ in range(runs):
        for contender in contenders:
            run_once(contender, watched=False)
    clear_output()


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(title: str, columns: Iterable[str]) -> None:
    names = list(columns)
    print(f"\n{title}\n")
    print_row(*names)
    print_row(*["---"] * len(names))
