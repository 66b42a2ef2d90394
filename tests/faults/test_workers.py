"""Workers die, freeze, join, leave and lag, and the output stays the same."""

import signal
import subprocess

import pytest
from steering import Job

from processes import DEADLINE_SECONDS, until


def test_a_healthy_job_runs_each_task_once_and_leaves_nothing(cluster):
    workers = [cluster.add_worker() for _ in range(3)]
    summary = Job(cluster).start().finish_unharmed()
    assert [stage["attempts"] for stage in summary["stages"]] == [6, 2]
    until(lambda: not any(list(cluster.work_folders[w].glob("[jt]*/*")) for w in workers))


def test_a_worker_killed_in_mid_map_costs_no_attempts(cluster):
    victim = cluster.add_worker()
    job = Job(cluster).hold("map-3").start("--max-attempts", "1")
    job.reach("map", done=3, running=1)
    cluster.workers[victim].kill()
    until(lambda: "no workers" in job.status()["diagnosis"])
    assert "broke" in cluster.worker(victim)["reason"]
    cluster.add_worker()
    summary = job.finish_unharmed()
    assert summary["stages"][0]["attempts"] == 6 + 4
    assert victim in summary["diagnosis"]


def test_a_worker_killed_in_mid_reduce_costs_only_unfinished_reducers(cluster):
    victim = cluster.add_worker()
    job = Job(cluster, reducers=3).hold("reduce-1").start("--max-attempts", "1")
    job.reach("reduce", done=1, running=1)
    cluster.workers[victim].kill()
    cluster.add_worker()
    summary = job.finish_unharmed()
    assert [stage["attempts"] for stage in summary["stages"]] == [6 + 6, 3 + 1]


def test_a_frozen_worker_is_given_up_and_its_late_work_is_not_used(cluster):
    frozen = cluster.add_worker()
    job = Job(cluster, reducers=3).hold("reduce-0").start("--max-attempts", "1")
    job.reach("reduce", done=0, running=1)
    cluster.workers[frozen].send_signal(signal.SIGSTOP)
    # This one's first reducer hangs on the frozen worker's shuffle server.
    cluster.add_worker(3)
    until(lambda: "silent" in cluster.worker(frozen)["reason"])
    job.hold("reduce-2").release("reduce-0")
    until(lambda: job.stage("reduce")["done"] >= 2)
    cluster.workers[frozen].send_signal(signal.SIGCONT)
    until(lambda: frozen in cluster.worker_names())
    job.finish_unharmed()
    winners = [a["worker"] for a in job.attempts("succeeded") if a["stage"] == "reduce"]
    assert len(winners) == 3
    assert frozen not in winners


def test_a_worker_that_joins_in_mid_job_gets_tasks(cluster):
    cluster.add_worker()
    job = Job(cluster).hold("map-0").start()
    job.reach("map", done=0, running=1)
    late = cluster.add_worker()
    job.reach("map", done=5, running=1)
    assert {attempt["worker"] for attempt in job.attempts("succeeded")} == {late}
    job.finish_unharmed()


@pytest.mark.parametrize("how", ["mr-ctl", "SIGTERM"])
def test_a_drained_worker_finishes_its_attempt_and_exits(cluster, how):
    leaver = cluster.add_worker()
    job = Job(cluster).hold("map-2").start()
    job.reach("map", done=2, running=1)
    if how == "SIGTERM":
        cluster.workers[leaver].terminate()
    else:
        cluster.run("mr-ctl", "drain", leaver)
    until(lambda: cluster.worker(leaver)["state"] == "draining")
    job.release()
    assert cluster.workers[leaver].wait(DEADLINE_SECONDS) == 0
    assert cluster.worker(leaver)["state"] == "left"
    cluster.add_worker()
    job.finish_unharmed()
    assert job.attempts("lost") == job.attempts("failed") == []


def test_a_drain_outlasts_the_master(cluster):
    leaver = cluster.add_worker(stderr=subprocess.PIPE, text=True)
    job = Job(cluster).hold("map-2").start()
    job.reach("map", done=2, running=1)
    cluster.run("mr-ctl", "drain", leaver)
    assert any("draining" in line for line in cluster.workers[leaver].stderr)
    cluster.kill_master()
    cluster.start_master()
    until(cluster.worker_names)
    assert cluster.worker(leaver)["state"] == "draining"
    job.release()
    assert cluster.workers[leaver].wait(DEADLINE_SECONDS) == 0
    cluster.add_worker()
    job.finish_unharmed()


def test_a_straggler_is_backed_up(cluster):
    slow = cluster.add_worker(environment={"SLOWDOWN": "1000000"})
    cluster.add_worker()
    job = Job(cluster, lines=10, backups=True).start("--param", "pace=1")
    job.finish_unharmed()
    assert slow in {attempt["worker"] for attempt in job.attempts("killed")}
    assert any(attempt["backup"] for attempt in job.attempts("succeeded"))


def test_a_small_job_passes_a_large_one(cluster):
    cluster.add_worker()
    large = Job(cluster).hold(*(f"map-{n}" for n in range(6))).start()
    small = Job(cluster, maps=1, reducers=0).start()
    large.release("map-0")
    small.finish_unharmed()
    assert large.stage("map")["done"] == 1
    large.finish_unharmed()
