"""A master and its workers as real processes, for the suites that are written in Python."""

import json
import subprocess
import urllib.request

from processes import (
    PACED_JOB,
    PROGRAMS,
    ROOT,
    clean_environment,
    is_listening,
    reserve_port,
    run,
    until,
)


def compile_paced_job(folder):
    """Returns the plugin's path."""
    flags = ["-std=c++20", "-O1", "-shared", "-fPIC", "-fno-gnu-unique", f"-I{ROOT}/jobs/include"]
    run("c++", *flags, PACED_JOB, "-o", folder / "paced.so")
    return folder / "paced.so"


class Cluster:
    """Starts with no workers. Only `submit` with no job named needs `plugin`."""

    def __init__(self, folder, plugin=None, environment=None):
        self.folder = folder
        self.plugin = plugin
        self.workers = {}
        self.processes = []
        self.port_holders = [reserve_port(), reserve_port()]
        self.ports = [holder.getsockname()[1] for holder in self.port_holders]
        self.environment = clean_environment(folder) | (environment or {})
        self.environment["MR_MASTER"] = f"127.0.0.1:{self.ports[0]}"
        self.start_master()
        self.link = self.run("mr-ctl", "url").stdout.strip()
        self.url, _, self.token = self.link.partition("/?token=")

    def start(self, program, *arguments, environment=None, **options):
        """`options` are Popen's. `stop` ends the process."""
        environment = self.environment | (environment or {})
        process = subprocess.Popen([PROGRAMS / program, *arguments], env=environment, **options)
        self.processes.append(process)
        return process

    def run(self, program, *arguments, status=0):
        command = [PROGRAMS / program, *arguments]
        return run(*command, status=status, env=self.environment, cwd=self.folder)

    def start_master(self, **options):
        listen, http = (f"127.0.0.1:{port}" for port in self.ports)
        self.master = self.start("mr-master", "--listen", listen, "--http", http, **options)
        until(lambda: all(map(is_listening, self.ports)))

    def add_worker(self, slots=2, *arguments, **options):
        """Returns its name."""
        before = self.worker_names()
        worker = self.start("mr-worker", "--slots", str(slots), *arguments, **options)
        (name,) = until(lambda: self.worker_names() - before)
        self.workers[name] = worker
        return name

    def worker_names(self):
        """Of the live ones."""
        workers = self.api("cluster")["workers"]
        return {worker["name"] for worker in workers if worker["state"] not in ("lost", "left")}

    def api(self, path):
        return json.loads(self.fetch(f"/api/{path}", {"Authorization": f"Bearer {self.token}"}))

    def fetch(self, path, headers=None, method="GET"):
        request = urllib.request.Request(self.url + path, headers=headers or {}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.read().decode()

    def submit(self, files, *options, job=None):
        """Starts the paced job on these files, each its own map unless options say otherwise."""
        name = f"input-{len(list(self.folder.glob('input-*'))) + 1}"
        (self.folder / name).mkdir()
        for file, content in files.items():
            (self.folder / name / file).write_text(content)
        if "--split-size" not in options:
            options += ("--split-size", str(max(len(text.encode()) for text in files.values())))
        what = [job] if job else [self.plugin, "--param", f"gate={self.folder}/gate"]
        paths = ["--input", name, "--output", name.replace("input", "output")]
        return self.run("mr-submit", *what, *paths, "--detach", *options).stdout.strip()

    def open_gate(self):
        (self.folder / "gate").touch()

    def job_link(self, job_id):
        return f"{self.url}/jobs/{job_id}?token={self.token}"

    def stop(self):
        for process in reversed(self.processes):
            process.kill()
            process.wait()
        for holder in self.port_holders:
            holder.close()
