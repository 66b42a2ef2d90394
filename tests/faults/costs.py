"""Times what a dead worker and a slow one cost a job. `./dev costs` runs it.

Eight one-slot workers run 240 maps that sleep for a second each, so two cores can stand for eight
machines."""

import tempfile
import time
from pathlib import Path

from steering import Job, SteeredCluster

WORKERS = 8
MAPS = 240


def seconds_taken(slowdown: int = 1, kill: bool = False, backups: bool = True) -> float:
    with tempfile.TemporaryDirectory() as folder:
        cluster = SteeredCluster(Path(folder))
        try:
            unlucky = cluster.add_worker(environment={"SLOWDOWN": str(slowdown)})
            for _ in range(WORKERS - 1):
                cluster.add_worker()
            job = Job(cluster, MAPS, reducers=WORKERS, lines=20, backups=backups)
            job.start("--param", "pace=50")
            if kill:
                time.sleep(MAPS / WORKERS / 2)
                cluster.workers[unlucky].kill()
                cluster.add_worker()
            summary = job.finish_unharmed()
        finally:
            cluster.stop()
    return float(summary["ended_at_ms"] - summary["submitted_at_ms"]) / 1000


def main() -> None:
    times = {
        "undisturbed": seconds_taken(),
        "one worker killed and restarted halfway": seconds_taken(kill=True),
        "one worker ten times slower": seconds_taken(slowdown=10),
        "the same, with --no-backups": seconds_taken(slowdown=10, backups=False),
    }
    for case, seconds in times.items():
        print(f"{seconds:5.1f} s {seconds / times['undisturbed'] - 1:+6.1%}  {case}")


if __name__ == "__main__":
    main()
