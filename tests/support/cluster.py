"""A master and its workers as real processes, for the suites that are written in Python."""

import json
import subprocess
import urllib.request

from processes import (
    PACED_JOB,
    PROGRAMS,
    ROOT,
    clean_environment,
    free_port,
    is_listening,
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
        self.ports = free_port(), free_port()
        self.environment = clean_environment(folder) | (environment or {})
        self.environment["MR_MASTER"] = f"127.0.0.1:{self.ports[0]}"
        self.start_master()
        self.link = self.run("mr-ctl", "url").stdout.strip()
        self.url, _, self.token = self.link.partition("/?token=")

    def start(self, program, *arguments):
        return subprocess.Popen([PROGRAMS / program, *arguments], env=self.environment)

    def run(self, program, *arguments, status=0):
        command = [PROGRAMS / program, *arguments]
        return run(*command, status=status, env=self.environment, cwd=self.folder)

    def start_master(self):
        listen, http = (f"127.0.0.1:{port}" for port in self.ports)
        self.master = self.start("mr-master", "--listen", listen, "--http", http)
        until(lambda: all(map(is_listening, self.ports)))

    def add_worker(self, slots=2):
        """Returns its name."""
        worker = self.start("mr-worker", "--slots", str(slots))
        try:
            (name,) = until(lambda: self.worker_names() - self.workers.keys())
        except BaseException:
            worker.kill()
            raise
        self.workers[name] = worker
        return name

    def worker_names(self):
        return {worker["name"] for worker in self.api("cluster")["workers"]}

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
        for process in [*self.workers.values(), self.master]:
            process.kill()
            process.wait()
