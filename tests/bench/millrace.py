"""The ways to run a Millrace job in a benchmark."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from measure import OUTPUT, WORK, Contender

from processes import PROGRAMS, free_port

WORKERS = 2


@dataclass
class Cluster:
    name: str
    flags: list[str | Path]
    daemons: list[int]

    def job(self, job: str, source: Path, *options: str) -> Contender:
        command = [PROGRAMS / "mr-submit", job, "--input", source, "--output", OUTPUT]
        return Contender(self.name, [*map(str, command), *options, *self.flags], self.daemons)


EMBEDDED = Cluster("Embedded", ["--local"], [])


@contextmanager
def started(name: str, *worker_flags: str) -> Iterator[Cluster]:
    """A master and one-slot workers, with default settings."""
    WORK.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=WORK)))
        address = f"127.0.0.1:{free_port()}"
        cluster = Cluster(name, ["--master", address, "--credentials", folder / "credentials"], [])

        def start(program: str, *flags: str | Path) -> None:
            daemon = subprocess.Popen([PROGRAMS / program, *flags], stderr=subprocess.DEVNULL)
            stack.callback(daemon.wait)
            stack.callback(daemon.kill)
            cluster.daemons.append(daemon.pid)

        start("mr-master", "--state-dir", folder, "--listen", address, "--http", "127.0.0.1:0")
        for n in range(WORKERS):
            own = ["--slots", "1", "--work-dir", str(folder / f"worker-{n}")]
            start("mr-worker", *cluster.flags, *own, *worker_flags)
        wait_for_workers(cluster)
        yield cluster


def wait_for_workers(cluster: Cluster) -> None:
    command = [PROGRAMS / "mr-ctl", "workers", *cluster.flags]
    for _ in range(100):
        listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        if len(listing.splitlines()) > WORKERS:
            return
        time.sleep(0.1)
    raise SystemExit("the cluster did not start")
