"""docker-compose.yml on the Docker engine at hand. Run `./dev package` first.

The tests share one cluster, and each leaves it with three workers.
"""

import json
import os
import shutil
import subprocess

import pytest

from processes import PACED_JOB, ROOT, free_port, run, until


def works(*command):
    found = shutil.which(command[0])
    return bool(found) and subprocess.run(command, capture_output=True).returncode == 0


pytestmark = pytest.mark.skipif(not works("docker", "info"), reason="no Docker engine is running")

COMPOSE = ["docker", "compose"] if works("docker", "compose", "version") else ["docker-compose"]
# Root hands the data folder to an ordinary user, who is not the image's own.
OWNER = (os.getuid() or 4321, os.getgid() or 4321)


class Cluster:
    def __init__(self, data):
        self.data = data
        self.name = f"millrace-test-{os.getpid()}"
        self.environment = os.environ | {"MR_DATA": str(data), "MR_PAGE_PORT": str(free_port())}

    def compose(self, *arguments, **options):
        command = [*COMPOSE, "--project-name", self.name, *arguments]
        return run(*command, cwd=ROOT, env=self.environment, **options)

    def client(self, *command, **options):
        return self.compose("run", "--rm", "client", *command, **options)

    def scale(self, workers):
        self.compose("up", "--no-build", "--wait", "--scale", f"worker={workers}")
        self.link = self.client("mr-ctl", "url").stdout.strip()
        until(lambda: len(self.live_workers()) == workers)

    def containers(self, *services):
        return self.compose("ps", "--quiet", *services).stdout.split()

    def api(self, path):
        """Asks from the host, through the published port."""
        return json.loads(fetch(self.link.replace("/?", f"/api/{path}?")))

    def live_workers(self):
        return [worker for worker in self.api("cluster")["workers"] if worker["state"] == "active"]

    def output(self, name):
        parts = (self.data / name).glob("part-*")
        return sorted(line for part in parts for line in part.read_text().splitlines())


def fetch(url):
    return run("curl", "--silent", "--show-error", "--fail", "--noproxy", "*", url).stdout


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("data"))
    shutil.copytree(ROOT / "data/sample", cluster.data / "sample")
    for source in [ROOT / "data/word_lengths.cc", PACED_JOB]:
        shutil.copy(source, cluster.data)
    os.chown(cluster.data, *OWNER)

    run(ROOT / "tests/deploy/build-images")
    images = {"master": "daemon", "worker": "daemon", "client": "client"}
    for service, image in images.items():
        run("docker", "tag", f"millrace-test-{image}", f"{cluster.name}-{service}")
    try:
        cluster.compose("up", "--no-build", "--wait")
        assert len(cluster.containers("worker")) == 3
        cluster.scale(3)
        yield cluster
    finally:
        print(cluster.compose("logs").stdout)
        cluster.compose("--profile", "client", "down", "--volumes", "--timeout", "0")
        run("docker", "rmi", *(f"{cluster.name}-{service}" for service in images))


def test_the_sample_gives_results_that_belong_to_the_user(cluster):
    job = cluster.client("mr-submit", "wordcount", "--input", "sample", "--output", "counts")
    assert "the\t14" in cluster.output("counts")
    for path in [cluster.data / "counts", *(cluster.data / "counts").iterdir()]:
        assert (path.stat().st_uid, path.stat().st_gid) == OWNER

    link = next(word for word in job.stderr.split() if word.startswith("http://"))
    assert "<title>Millrace</title>" in fetch(link)


def test_a_users_own_jobs_run(cluster):
    cluster.client("mr-submit", "word_lengths.cc", "--input", "sample", "--output", "lengths")
    assert "2\t3" in cluster.output("lengths")

    (cluster.data / "upper.py").write_text(
        "#!/usr/bin/env python3\nimport sys\nsys.stdout.write(sys.stdin.read().upper())\n"
    )
    streaming = "mr-submit streaming -files upper.py -mapper upper.py -input sample -output upper"
    cluster.client(*streaming.split())
    assert "THE WATER LEAVES THE WHEEL\t" in cluster.output("upper")


def test_an_input_outside_the_shared_folder_is_refused(cluster):
    only_in_client = "/usr/include/stdio.h"
    command = ["mr-submit", "wordcount", "--input", only_in_client, "--output", "none"]
    message = cluster.client(*command, status=2).stderr
    assert only_in_client in message
    assert "cluster" in message.partition(only_in_client)[2]


def test_nothing_runs_as_root_or_listens_beyond_loopback(cluster):
    for container in cluster.containers():
        processes = run("docker", "top", container, "-o", "pid,uid,comm").stdout.splitlines()[1:]
        users = {line.split()[1] for line in processes if "mr-" in line or "tini" in line}
        assert users == {str(OWNER[0])}
        for published in run("docker", "port", container).stdout.splitlines():
            assert "-> 127.0.0.1:" in published
    image = ["docker", "run", "--rm", "--network=none", "millrace-test-daemon"]
    assert run(*image, "id", "-u").stdout == "10001\n"


def test_workers_scale_and_keep_to_their_limits(cluster):
    cluster.scale(4)
    limited = cluster.containers("worker")[-1]
    run("docker", "update", "--cpus=1", "--memory=1g", "--memory-swap=1g", limited)
    run("docker", "restart", limited)
    until(lambda: (1, 1 << 30) in [(w["slots"], w["memory"]) for w in cluster.live_workers()])
    cluster.scale(3)


def kill_a_worker(cluster, worker):
    run("docker", "kill", worker)
    until(lambda: len(cluster.live_workers()) == 2)


def disconnect_a_worker(cluster, worker):
    run("docker", "network", "disconnect", f"{cluster.name}_default", worker)
    until(lambda: len(cluster.live_workers()) == 2)
    run("docker", "network", "connect", f"{cluster.name}_default", worker)


def restart_the_master(cluster, worker):
    cluster.compose("restart", "--timeout", "0", "master")


@pytest.mark.parametrize("fault", [kill_a_worker, disconnect_a_worker, restart_the_master])
def test_a_job_outlives_a_fault(cluster, fault):
    name = fault.__name__
    lines = [f"{number:03}" for number in range(1000)]
    # 40 maps of 100 lines each, and then one that waits.
    (cluster.data / f"{name}.txt").write_text("\n".join(lines * 4 + ["wait\n"]))
    submit = f"""mr-submit paced_job.cc --input {name}.txt --output {name} --split-size 400
        --reducers 5 --param gate=/data/{name}.gate --param pace=20 --detach"""
    job = cluster.client(*submit.split()).stdout.strip()
    until(lambda: cluster.api(f"jobs/{job}")["stages"][0]["done"] == 40)

    fault(cluster, cluster.containers("worker")[0])
    (cluster.data / f"{name}.gate").touch()
    cluster.client("mr-ctl", "wait", job)

    assert cluster.output(name) == [f"{line}\t4" for line in lines] + ["wait\t1"]
    assert cluster.api(f"jobs/{job}")["counters"]["shuffle_http_bytes"] > 0
    cluster.scale(3)
