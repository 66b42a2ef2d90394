"""Files are damaged and disks fail, and the output is right or absent."""

import os
import resource

import pytest
from steering import Job, files_in

from processes import until


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


def cut_in_half(path):
    os.truncate(path, path.stat().st_size // 2)


def fill_disk():
    """Run in a new process, it makes every write past a file's first 1,000 bytes fail."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.mark.parametrize("damage", [flip_a_byte, cut_in_half, os.unlink])
@pytest.mark.parametrize("read", ["from disk", "over HTTP"])
def test_a_damaged_map_output_is_redone(cluster, damage, read):
    holder = cluster.add_worker()
    job = Job(cluster, reducers=1).hold("map-5").start("--max-attempts", "1")
    job.reach("map", done=5, running=1)
    damage(cluster.map_files(holder)[2])
    if read == "over HTTP":
        # The holder's one slot goes to another job, so the reducer must run elsewhere.
        Job(cluster, maps=1).hold("map-0").start()
        job.release()
        job.reach("map", done=6, running=0)
        cluster.add_worker()
    summary = job.finish_unharmed()
    assert summary["stages"][0]["attempts"] == 7
    assert summary["counters"].get("shuffle_http_bytes", 0) > 0 or read == "from disk"


def test_random_keys_keep_each_record_once_when_a_map_is_redone(cluster):
    victim = cluster.add_worker()
    job = Job(cluster, reducers=3).hold("reduce-2").start("--param", "random=true")
    job.reach("reduce", done=2, running=1)
    cluster.workers[victim].kill()
    cluster.add_worker()
    summary = job.finish()
    assert summary["symptoms"]["reduce_restarts"] == 1
    assert summary["counters"]["output_records"] == len(job.lines)
    written = b"".join(files_in(job.output).values()).decode().splitlines(keepends=True)
    assert sorted(written) == sorted(job.lines)


def test_a_worker_with_a_full_disk_is_set_aside(cluster):
    full = cluster.add_worker(preexec_fn=fill_disk, restore_signals=False)
    cluster.add_worker()
    job = Job(cluster).hold("map-1").start()
    until(lambda: len(job.attempts("failed")) == 5)
    job.finish_unharmed()
    assert cluster.worker(full)["state"] == "set_aside"
    assert "File too large" in cluster.worker(full)["reason"]


@pytest.mark.parametrize("reducers", [0, 2])
def test_a_job_with_only_full_disks_fails_and_publishes_nothing(cluster, reducers):
    cluster.add_worker(preexec_fn=fill_disk, restore_signals=False)
    summary = Job(cluster, reducers=reducers).start().finish(exit_status=1)
    assert "File too large" in summary["failure"]["message"]


def test_a_work_folder_that_vanishes_in_mid_job_is_worked_round(cluster):
    broken = cluster.add_worker()
    job = Job(cluster).hold("map-2").start()
    job.reach("map", done=2, running=1)
    cluster.add_worker()
    cluster.work_folders[broken].rename(cluster.folder / "gone")
    cluster.work_folders[broken].touch()
    job.finish_unharmed()


def replace(path):
    other = path.with_name("other")
    other.write_bytes(path.read_bytes().replace(b"1", b"2"))
    other.rename(path)


@pytest.mark.parametrize("change", [replace, cut_in_half, os.unlink])
def test_an_input_that_changes_in_mid_job_fails_it(cluster, change):
    cluster.add_worker()
    job = Job(cluster).hold("map-1").start()
    job.reach("map", done=1, running=1)
    change(job.input)
    assert str(job.input) in job.finish(exit_status=1)["failure"]["message"]


def test_a_staged_part_that_is_cut_short_is_not_published(cluster):
    cluster.add_worker()
    job = Job(cluster).hold("reduce-1").start()
    job.reach("reduce", done=1, running=1)
    (part,) = job.output.parent.glob(".*/*/attempts/*part-r-00000")
    cut_in_half(part)
    assert "part-r-00000" in job.finish(exit_status=1)["failure"]["message"]
