"""Requests that fail, and processes that die while a job commits."""

import collections
import http.client
import itertools
import re

import pytest

from cluster import Cluster
from processes import until

OLD = {"_SUCCESS": b"", "part-r-00000": b"old\n", "part-r-00007": b"old\n"}
LINES = "".join(f"{n:07}\n" for n in range(200_000))
SLOW_DOWN = (503, {"Content-Type": "text/xml"}, b"<Error><Code>SlowDown</Code></Error>")


def parts_of(files):
    return b"".join(content for _, content in sorted(files.items()))


def begins_commit(method, target):
    return "renameoptions=NONE" in target or (method == "DELETE" and "_SUCCESS" in target)


def at_commit_step(step, action):
    """A rule that acts once, after the commit's request number `step` that changes something."""
    changes = itertools.count()
    begun = False

    def rule(method, target):
        nonlocal begun
        begun = begun or begins_commit(method, target)
        return action if begun and method not in ("GET", "HEAD") and next(changes) == step else None

    return rule


@pytest.mark.parametrize("fault", ["reset", "lose", "cut", SLOW_DOWN], ids=lambda f: str(f)[:5])
def test_every_request_fails_once(user, store, base, proxy, fault):
    user.upload(base, {"in": LINES} | {f"out/{name}": content for name, content in OLD.items()})
    tries: collections.Counter[tuple[str, str]] = collections.Counter()

    def rule(method, target):
        request = method, re.sub(r"&offset=\d+|&length=\d+", "", target)
        tries[request] += 1
        return fault if tries[request] == 1 else None

    proxy.rule = rule
    job = ["sort", "--input", f"{base}/in", "--output", f"{base}/out", "--reducers", "2"]
    user.submit(*job, "--overwrite", "--max-attempts", "1")
    assert len(tries) > 10
    assert parts_of(user.download(store, f"{base}/out")) == LINES.encode()
    assert store.leftovers(f"{base}/out") == []


def is_read(method, target):
    return method == "GET" and ("namenoderpcaddress" in target or target.endswith("/in"))


def test_a_read_goes_on_however_often_it_breaks(user, base, proxy):
    user.upload(base, {"in": LINES})
    reads = itertools.count()
    proxy.rule = lambda *request: "cut" if is_read(*request) and next(reads) < 15 else None
    assert user.fs("cat", f"{base}/in").stdout == LINES
    assert next(reads) == 16


def test_a_file_that_is_replaced_in_mid_read_is_noticed(user, store, base, proxy):
    user.upload(base, {"in": LINES})
    other = user.write("other", {"in": LINES[::-1]}) / "in"
    reads = itertools.count()

    def rule(*request):
        if is_read(*request) and next(reads) == 0:
            return "cut"
        if is_read(*request):
            user.environment = direct
            user.fs("put", "-f", other, f"{base}/in")

    direct = {k: v for k, v in user.environment.items() if k != "MR_HDFS_HTTP"} | store.environment
    proxy.rule = rule
    assert "replaced" in user.fs("cat", f"{base}/in", status=2).stderr


def test_the_master_and_a_worker_die_at_each_step_of_a_commit(user, store, base, proxy):
    user.upload(base, {"in": "b\nc\na\n"})
    cluster = Cluster(user.folder, environment=user.environment)

    def kill():
        for process in (cluster.master, *cluster.workers.values()):
            process.kill()
            process.wait()

    try:
        for step in itertools.count():
            output = f"{base}/out-{step}"
            user.upload(output, OLD)
            cluster.add_worker()
            proxy.rule = at_commit_step(step, kill)
            job = ["sort", "--input", f"{base}/in", "--output", output, "--reducers", "2"]
            job_id = cluster.run("mr-submit", *job, "--overwrite", "--detach").stdout.strip()
            until(lambda job_id=job_id: has_died(cluster) or has_succeeded(cluster, job_id))
            died = has_died(cluster)
            if died:
                cluster.start_master()
            cluster.run("mr-ctl", "wait", job_id)
            files = user.download(store, output)
            assert sorted(files) == ["_SUCCESS", "part-r-00000", "part-r-00001"], step
            assert parts_of(files) == b"a\nb\nc\n"
            assert store.leftovers(output) == [], step
            if not died:
                break
        assert step > 8
    finally:
        cluster.stop()


def has_died(cluster):
    return cluster.master.poll() is not None


def has_succeeded(cluster, job_id):
    try:
        return cluster.api(f"jobs/{job_id}")["state"] == "succeeded"
    except (OSError, http.client.HTTPException):
        return False


@pytest.mark.parametrize("step", [0, 2, 3, 4])
def test_a_run_killed_in_its_commit_shows_no_mixture_and_blocks_nothing(
    user, store, base, proxy, step
):
    user.upload(base, {"in": "b\na\n"} | {f"out/{name}": content for name, content in OLD.items()})
    job = ["sort", "--input", f"{base}/in", "--output", f"{base}/out", "--overwrite"]
    new = {"_SUCCESS": b"", "part-r-00000": b"a\nb\n"}
    proxy.rule = at_commit_step(step, lambda: user.started[0].kill())
    assert user.start("mr-submit", *job).wait() < 0

    if "/out/_SUCCESS" in user.fs("ls", "-r", base).stdout:
        assert user.fs("cat", f"{base}/out").stdout in ("old\nold\n", "a\nb\n")
    user.submit(*job)
    assert user.download(store, f"{base}/out") == new
    assert store.leftovers(f"{base}/out") == []


def test_what_a_dead_worker_staged_is_cleared(user, store, base, proxy):
    user.upload(base, {"in": "b\na\n"})
    cluster = Cluster(user.folder, environment=user.environment)
    try:
        doomed = cluster.workers[cluster.add_worker()]

        def rule(method, target):
            sends_part = "partNumber" in target or re.search("part-r.*namenoderpc", target)
            return doomed.kill if sends_part else None

        proxy.rule = rule
        job = ["sort", "--input", f"{base}/in", "--output", f"{base}/out", "--detach"]
        job_id = cluster.run("mr-submit", *job).stdout.strip()
        doomed.wait()
        assert store.leftovers(f"{base}/out") != []
        cluster.add_worker()
        cluster.run("mr-ctl", "wait", job_id)
    finally:
        cluster.stop()
    assert user.download(store, f"{base}/out") == {"_SUCCESS": b"", "part-r-00000": b"a\nb\n"}
    assert store.leftovers(f"{base}/out") == []
