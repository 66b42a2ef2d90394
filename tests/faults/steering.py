"""A cluster that runs the steered job, and checks its results against an undisturbed run."""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

from cluster import Cluster
from processes import BUILD, DEADLINE_SECONDS, until

PLUGINS = BUILD / "tests/faults/jobs"
LINE_SIZE = 32


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def record_counters(status):
    counters = status["counters"].items()
    return {name: n for name, n in counters if name.endswith("_records") or name == "job/lines"}


class SteeredCluster(Cluster):
    def __init__(self, folder, environment=None):
        super().__init__(folder, environment=environment)
        self.work_folders = {}

    def add_worker(self, slots=1, *arguments, **options):
        work = Path(tempfile.mkdtemp(prefix="work-", dir=self.folder))
        arguments += ("--work-dir", work, "--plugin-dir", PLUGINS, "--pass-env", "SLOWDOWN")
        name = super().add_worker(slots, *arguments, **options)
        self.work_folders[name] = work / "millrace-work"
        return name

    def worker(self, name):
        return next(worker for worker in self.api("cluster")["workers"] if worker["name"] == name)

    def kill_master(self):
        self.master.kill()
        self.master.wait()

    def map_files(self, worker):
        return sorted(self.work_folders[worker].glob("jobs/*/*.map"))


class Job:
    """Its input is made at once, and `start` submits it. Backups are off unless asked for."""

    def __init__(self, cluster, maps=6, reducers=2, lines=200, backups=False):
        self.cluster = cluster
        self.folder = Path(tempfile.mkdtemp(prefix="job-", dir=cluster.folder))
        self.input = self.folder / "input"
        self.holds = self.folder / "holds"
        self.output = self.folder / "outputs/output"
        for folder in (self.holds, self.output.parent):
            folder.mkdir()
        words = random.Random(maps)
        self.lines = [f"{words.randrange(100):02} {n:028}\n" for n in range(maps * lines)]
        self.input.write_text("".join(self.lines))
        self.arguments = ["--input", self.input, "--split-size", str(lines * LINE_SIZE)]
        self.arguments += ["--reducers", str(reducers), *([] if backups else ["--no-backups"])]

    def hold(self, *tasks):
        for task in tasks:
            (self.holds / task).touch()
        return self

    def release(self, *tasks):
        """With no names, all of them."""
        for task in tasks or os.listdir(self.holds):
            (self.holds / task).unlink()

    def launch(self, *options):
        """Starts an mr-submit that waits for the job, as a user's would."""
        arguments = [*self.arguments, "--param", f"holds={self.holds}", "--name", self.folder.name]
        arguments += ["--output", self.output, "--json", *options]
        self.client = self.cluster.start("mr-submit", "steered", *arguments, stdout=subprocess.PIPE)
        return self

    def start(self, *options):
        """Returns once the job is planned."""

        def planned():
            jobs = self.cluster.api("jobs")["jobs"]
            return [job["id"] for job in jobs if job["label"] == self.folder.name and job["stages"]]

        self.launch(*options)
        (self.id,) = until(planned)
        return self

    def status(self):
        return self.cluster.api(f"jobs/{self.id}")

    def stage(self, name):
        return next(stage for stage in self.status()["stages"] if stage["stage"] == name)

    def attempts(self, state):
        tasks = self.cluster.api(f"jobs/{self.id}/tasks?limit=1000")["tasks"]
        attempts = [attempt for task in tasks for attempt in task["attempts"]]
        return [attempt for attempt in attempts if attempt["state"] == state]

    def reach(self, stage, done, running):
        """Waits for these counts, and until workers have made the running attempts' folders."""

        def reached():
            now = self.stage(stage)
            folders = [f"work-*/*/jobs/*/{attempt['id']}*" for attempt in self.attempts("running")]
            begun = all(any(self.cluster.folder.glob(folder)) for folder in folders)
            return begun and (now["done"], now["running"]) == (done, running)

        until(reached)

    def finish(self, exit_status=0):
        """Lets every task go, and returns the summary that mr-submit prints."""
        self.release()
        summary = json.loads(self.client.communicate(timeout=DEADLINE_SECONDS)[0])
        assert self.client.returncode == exit_status, summary
        self.id = summary["id"]
        assert os.listdir(self.output.parent) == (["output"] if exit_status == 0 else [])
        return summary

    def undisturbed(self):
        """The files and the record counters of a run on a cluster of its own."""
        output = self.folder / "undisturbed"
        options = ["--local", "--param", "holds=/nowhere", "--output", output, "--json"]
        run = self.cluster.run("mr-submit", PLUGINS / "steered.so", *self.arguments, *options)
        return files_in(output), record_counters(json.loads(run.stdout))

    def finish_unharmed(self, undisturbed=None):
        summary = self.finish()
        assert summary["counters"]["job/lines"] == len(self.lines)
        result = files_in(self.output), record_counters(summary)
        assert result == (undisturbed or self.undisturbed())
        return summary
