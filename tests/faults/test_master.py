"""The master dies, and its jobs go on when it is back."""

import itertools
import resource
import signal

import pytest
from steering import PLUGINS, Job, files_in

from processes import BUILD, DEADLINE_SECONDS, reserve_port, until


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGTERM])
def test_a_restart_keeps_finished_work_running_work_and_history(cluster, death):
    cluster.add_worker()
    earlier = Job(cluster).start()
    earlier_counters = earlier.finish()["counters"]
    job = Job(cluster).hold("map-3", "reduce-1").start("--max-attempts", "1")
    for stage, done in (("map", 3), ("reduce", 1)):
        job.reach(stage, done, running=1)
        cluster.master.send_signal(death)
        cluster.master.wait(DEADLINE_SECONDS)
        cluster.start_master()
        until(cluster.worker_names)
        job.release(f"{stage}-{done}")
    summary = job.finish_unharmed()
    assert [stage["attempts"] for stage in summary["stages"]] == [6, 2]
    assert earlier.status()["counters"] == earlier_counters
    assert len(earlier.attempts("succeeded")) == 8


def test_a_job_survives_the_master_and_its_worker_dying_together(cluster):
    cluster.port_holders.append(reserve_port())
    address = "--shuffle", str(cluster.port_holders[-1].getsockname()[1])
    victim = cluster.add_worker(1, *address)
    job = Job(cluster).hold("map-5").start("--max-attempts", "1")
    job.reach("map", done=5, running=1)
    cluster.kill_master()
    cluster.workers[victim].kill()
    cluster.workers[victim].wait()
    cluster.start_master()
    cluster.add_worker(1, *address)
    job.finish_unharmed()


def test_a_master_killed_at_each_step_on_disk_replaces_the_output_whole(cluster):
    """The steps run from the output's reservation, through its exchange, to the clearing up."""
    fuse = cluster.folder / "fuse"
    fused = {"LD_PRELOAD": str(BUILD / "tests/faults/libfuse.so"), "FUSE": str(fuse)}
    cluster.kill_master()
    cluster.start_master(environment=fused)
    cluster.add_worker()
    job = Job(cluster, maps=2)
    undisturbed = job.undisturbed()
    old = {"_SUCCESS": b"", "part-r-00000": b"old\n"}
    job.output.mkdir()
    seen_after_death = []
    for step in itertools.count():
        for name in files_in(job.output):
            (job.output / name).unlink()
        for name, content in old.items():
            (job.output / name).write_bytes(content)
        fuse.write_bytes(b"." * step)
        job.launch("--overwrite")
        until(lambda: cluster.master.poll() is not None or job.client.poll() is not None)
        died = not fuse.exists()
        if died:
            cluster.master.wait()
            seen_after_death.append(files_in(job.output))
            cluster.start_master(environment=fused)
        job.finish_unharmed(undisturbed)
        if not died:
            break
    assert all(seen in (old, undisturbed[0]) for seen in seen_after_death)
    assert old in seen_after_death and undisturbed[0] in seen_after_death
    assert cluster.api("jobs")["total"] == len(seen_after_death) + 1


def test_a_master_that_cannot_journal_stops_and_loses_nothing(cluster):
    cluster.kill_master()
    cluster.start_master(restore_signals=False)
    cluster.add_worker()
    job = Job(cluster).hold("map-3").start()
    job.reach("map", done=3, running=1)
    resource.prlimit(cluster.master.pid, resource.RLIMIT_FSIZE, (0, 0))
    job.release()
    assert cluster.master.wait(DEADLINE_SECONDS) == 1
    cluster.start_master()
    job.finish_unharmed()


def test_two_masters_cannot_share_a_state_folder(cluster):
    second = cluster.run("mr-master", "--listen", ":0", "--http", ":0", status=1)
    assert "another master" in second.stderr


@pytest.mark.parametrize("where", [[], ["--local"]])
def test_two_jobs_cannot_share_an_output(cluster, where):
    cluster.add_worker()
    job = Job(cluster).hold("map-0").start()
    arguments = [*job.arguments, "--param", "holds=/nowhere", "--output", job.output, *where]
    rival = cluster.run("mr-submit", PLUGINS / "steered.so", *arguments, status=2)
    assert "another job" in rival.stderr
    job.finish_unharmed()
