"""Runs jobs while workers, tasks and the master are killed and frozen at random, and checks that
each gives the bytes and record counters of an undisturbed run. `./dev chaos` runs it."""

import argparse
import json
import os
import random
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from steering import PLUGINS, Job, SteeredCluster

REFUSED = 2  # The exit status.
WORKERS = 4
JOBS_AT_ONCE = 3
SHAPES = [(24, 4), (12, 1), (8, 8), (16, 0)]  # Maps and reducers.


class Chaos:
    def __init__(self, cluster: SteeredCluster, seed: int) -> None:
        self.cluster = cluster
        self.random = random.Random(seed)
        self.workers = [self.start_worker(n) for n in range(WORKERS)]
        self.thaws: dict[subprocess.Popen[bytes], float] = {}
        self.faults: Counter[str] = Counter()

    def start_worker(self, n: int) -> subprocess.Popen[bytes]:
        """Does not wait for it to join, since the master may be away."""
        places = ["--work-dir", self.cluster.folder / f"work-{n}", "--plugin-dir", PLUGINS]
        return self.cluster.start("mr-worker", "--slots", "2", *places)

    def kill_a_worker(self) -> None:
        n = self.random.randrange(WORKERS)
        self.workers[n].kill()
        self.workers[n].wait()
        self.workers[n] = self.start_worker(n)

    def kill_a_task(self) -> None:
        threads = Path(f"/proc/{self.random.choice(self.workers).pid}/task")
        children = " ".join(path.read_text() for path in threads.glob("*/children")).split()
        if children:
            os.kill(int(self.random.choice(children)), signal.SIGKILL)

    def kill_the_master(self) -> None:
        self.cluster.kill_master()
        self.cluster.start_master()

    def freeze_a_worker(self) -> None:
        self.freeze(self.random.choice(self.workers))

    def freeze_the_master(self) -> None:
        self.freeze(self.cluster.master)

    def freeze(self, process: subprocess.Popen[bytes]) -> None:
        process.send_signal(signal.SIGSTOP)
        self.thaws.setdefault(process, time.monotonic() + self.random.choice([0.3, 1, 3.5]))

    def strike(self) -> None:
        faults = [self.kill_a_worker, self.kill_a_task, self.freeze_a_worker]
        faults = 3 * faults + [self.kill_the_master, self.freeze_the_master]
        fault = self.random.choice(faults)
        try:
            fault()
        except (FileNotFoundError, ProcessLookupError):
            return  # Its target had just ended.
        self.faults[fault.__name__.replace("_", " ")] += 1

    def pass_time(self) -> None:
        time.sleep(0.02)
        for process, at in list(self.thaws.items()):
            if at < time.monotonic():
                process.send_signal(signal.SIGCONT)
                del self.thaws[process]
        if self.random.random() < 0.05:
            self.strike()


def run(cluster: SteeredCluster, jobs: int, seed: int) -> None:
    undisturbed = {shape: Job(cluster, *shape, lines=50).undisturbed() for shape in SHAPES}
    chaos = Chaos(cluster, seed)
    waiting = [chaos.random.choice(SHAPES) for _ in range(jobs)]
    running: dict[Job, tuple[int, int]] = {}
    extra_attempts = 0
    while waiting or running:
        if waiting and len(running) < JOBS_AT_ONCE:
            shape = waiting.pop()
            job = Job(cluster, *shape, lines=50, backups=True)
            running[job.launch("--param", "pace=1", "--max-attempts", "10")] = shape
        chaos.pass_time()
        for job in [job for job in running if job.client.poll() is not None]:
            shape = running.pop(job)
            if job.client.returncode == REFUSED:
                # It was started while the master was away, and so was never submitted.
                refusal = json.loads(job.client.communicate()[0])["failure"]["message"]
                assert cluster.environment["MR_MASTER"] in refusal, refusal
                assert os.listdir(job.output.parent) == []
                waiting.append(shape)
                continue
            summary = job.finish_unharmed(undisturbed[shape])
            extra_attempts += sum(stage["attempts"] - stage["tasks"] for stage in summary["stages"])
    print(f"All {jobs} jobs gave the undisturbed result, with {extra_attempts} extra attempts.")
    for fault, count in sorted(chaos.faults.items()):
        print(f"{count:5} times: {fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"seed {options.seed}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        cluster = SteeredCluster(Path(folder), {"MR_WORKER_TIMEOUT": "2s"})
        try:
            run(cluster, options.jobs, options.seed)
        finally:
            cluster.stop()


if __name__ == "__main__":
    main()
