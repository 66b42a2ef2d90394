"""mr-submit and mr-ctl against a master and workers that are processes of their own."""

import json
import signal
import socket
import ssl
import subprocess
import urllib.error
import urllib.request

import pytest
from laptop import UNRULY, await_end, is_running, output_traces, read_parts, start_hanging_job

from processes import until

HOSTILE = "\x1b[2J\x1b]0;owned\x07"


def ask(cluster, *words, status=0):
    return json.loads(cluster.run("mr-ctl", *words, "--json", status=status).stdout)


def submit(cluster, job, text, *options, status=0):
    (cluster.folder / "in").write_text(text)
    return cluster.run("mr-submit", job, "--input=in", "--output=out", *options, status=status)


@pytest.mark.parametrize("tls", ["on", "off"])
def test_three_workers_sort_through_their_shuffle_servers(cluster, tls):
    for _ in range(3):
        cluster.add_worker(1, "--shuffle-tls", tls)
    lines = [f"{n * 7919 % 20000:05}\n" for n in range(20000)]
    result = submit(cluster, "sort", "".join(lines), "--reducers=3", "--split-size=8K", "--json")
    assert cluster.environment["MR_MASTER"] in result.stderr.splitlines()[0]
    assert cluster.url in result.stderr
    assert read_parts(cluster.folder / "out") == "".join(sorted(lines))
    assert json.loads(result.stdout)["counters"]["shuffle_http_bytes"] > 0
    schemes = {worker["shuffle_url"].split(":")[0] for worker in ask(cluster, "workers")}
    assert schemes == {"https" if tls == "on" else "http"}
    until(lambda: not list(cluster.folder.glob("cache/millrace/*/millrace-work/*/*")))


def test_a_side_file_of_many_chunks_is_shipped(cluster):
    cluster.add_worker()
    rows = "".join(f"{n},DEPARTMENT {n},CITY\n" for n in range(100_000))
    (cluster.folder / "departments").write_text(rows)
    employee = "1,ANN,CLERK,,1980-12-17,800,,99999\n"
    submit(cluster, "earliest-hire", employee, "--file", "departments=departments")
    assert read_parts(cluster.folder / "out") == "DEPARTMENT 99999\tANN\t1980-12-17\n"


def test_mr_ctl_follows_a_detached_job(cluster):
    job = submit(cluster, UNRULY, "say hello\n", "--detach", "--name", "first").stdout.strip()
    assert "no workers" in cluster.run("mr-ctl", "status", job).stdout
    assert [(j["id"], j["state"]) for j in ask(cluster, "jobs")] == [(job, "waiting")]
    name = cluster.add_worker()
    assert ask(cluster, "wait", job)["state"] == "succeeded"
    assert "first" in cluster.run("mr-ctl", "jobs").stdout
    assert "\nhello\n" in cluster.run("mr-ctl", "logs", job).stdout
    assert ask(cluster, "logs", job)["logs"][0]["tail"] == "hello\n"
    assert "already succeeded" in cluster.run("mr-ctl", "kill", job).stdout
    assert ask(cluster, "url")["url"] == cluster.link
    assert "mr-ctl jobs" in cluster.run("mr-ctl", "wait", "job-0", status=2).stderr

    assert name in cluster.run("mr-ctl", "workers").stdout
    assert ask(cluster, "drain", name) == {"name": name}
    assert cluster.workers[name].wait() == 0
    until(lambda: ask(cluster, "workers") == [])
    assert [worker["state"] for worker in ask(cluster, "workers", "--all")] == ["left"]


@pytest.mark.parametrize("how", ["Ctrl-C", "mr-ctl"])
def test_a_killed_job_leaves_no_process_and_no_output(cluster, how):
    cluster.add_worker(1)
    client, pids = start_hanging_job(cluster)
    (job,) = ask(cluster, "jobs")
    if how == "Ctrl-C":
        client.send_signal(signal.SIGINT)
    else:
        assert ask(cluster, "kill", job["id"])["state"] == "killed"
    assert client.wait() == 1
    assert ask(cluster, "wait", job["id"], status=1)["state"] == "killed"
    await_end(pids)
    assert not output_traces(cluster.folder)
    submit(cluster, "wordcount", "the slot is free\n")


def test_a_dropped_terminal_leaves_the_job_running(cluster):
    cluster.add_worker(1)
    # The tests themselves may be running under nohup.
    client, pids = start_hanging_job(
        cluster, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    )
    client.send_signal(signal.SIGHUP)
    assert client.wait() == 3
    assert ask(cluster, "jobs")[0]["state"] == "running"
    assert all(map(is_running, pids))


def test_a_master_that_stays_away_gives_status_3(cluster):
    cluster.add_worker(1)
    options = ["--reconnect-timeout", "1s"]
    client, _ = start_hanging_job(cluster, *options, stderr=subprocess.PIPE, text=True)
    while not client.stderr.readline().startswith("Job "):
        assert client.poll() is None
    cluster.master.kill()
    assert "may still run" in client.stderr.read()
    assert client.wait() == 3


def test_tasks_die_with_their_worker_and_the_next_one_clears_its_folder(cluster):
    work = cluster.folder / "work"
    name = cluster.add_worker(1, "--work-dir", work)
    (work / "mine").write_text("not the worker's")
    assert "in use" in cluster.run("mr-worker", "--work-dir", work, status=1).stderr
    _, pids = start_hanging_job(cluster)
    cluster.workers[name].kill()
    cluster.workers[name].wait()
    await_end(pids)
    ask(cluster, "kill", ask(cluster, "jobs")[0]["id"])
    assert list(work.glob("millrace-work/jobs/*"))
    cluster.add_worker(1, "--work-dir", work)
    assert [path.name for path in work.rglob("*") if path.is_file()] == ["mine"]


def test_a_second_signal_stops_a_draining_worker(cluster):
    worker = cluster.workers[cluster.add_worker(1)]
    _, pids = start_hanging_job(cluster)
    worker.terminate()
    until(lambda: ask(cluster, "workers")[0]["state"] == "draining")
    assert all(map(is_running, pids))
    worker.terminate()
    assert worker.wait() == 0
    await_end(pids)


def test_a_worker_waits_for_its_credentials(cluster):
    copy = cluster.folder / "copy"
    worker = cluster.start("mr-worker", "--credentials", copy, stderr=subprocess.PIPE, text=True)
    assert "waiting for credentials" in worker.stderr.readline()
    copy.symlink_to(cluster.folder / "state/millrace/credentials")
    until(cluster.worker_names)


def test_a_worker_opens_no_port_to_the_network_unasked(cluster):
    refusal = cluster.run("mr-worker", "--master", "head.invalid", status=1).stderr
    assert "--shuffle 0.0.0.0:7071" in refusal


def test_wrong_credentials_are_told_from_a_master_that_is_down(cluster):
    other = cluster.run("mr-master", "--init", "--state-dir", "other").stdout.strip()
    (cluster.folder / "in").write_text("a\n")
    job = ["mr-submit", "wordcount", "--input", "in", "--output", "out"]
    for command, status in ((job, 2), (["mr-ctl", "jobs"], 2), (["mr-worker"], 1)):
        refusal = cluster.run(*command, "--credentials", other, status=status).stderr
        assert "does not accept these credentials" in refusal
    assert ask(cluster, "jobs") == ask(cluster, "workers") == []

    page = f"127.0.0.1:{cluster.ports[1]}"
    assert "status page" in cluster.run("mr-ctl", "jobs", "--master", page, status=3).stderr
    cluster.master.terminate()
    cluster.master.wait()
    assert "no master answers" in cluster.run(*job, status=2).stderr
    assert "no master answers" in cluster.run("mr-ctl", "jobs", status=3).stderr


def test_the_master_serves_only_a_client_that_shows_the_certificate(cluster):
    def first_byte(identity):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cluster.folder / "state/millrace/credentials")
        context.set_alpn_protocols(["h2"])
        if identity:
            context.load_cert_chain(identity)
        connection = socket.create_connection(("127.0.0.1", cluster.ports[0]))
        try:
            with context.wrap_socket(connection, server_hostname="millrace") as session:
                return session.recv(1)
        except (ssl.SSLError, ConnectionError):
            return b""

    cluster.run("mr-master", "--init", "--state-dir", "other")
    assert first_byte(cluster.folder / "state/millrace/credentials")
    assert not first_byte(cluster.folder / "other/credentials")
    assert not first_byte(None)


def test_the_shuffle_takes_neither_no_token_nor_the_view_token(cluster):
    cluster.add_worker(1)
    start_hanging_job(cluster)
    server, job = ask(cluster, "workers")[0]["shuffle_url"], ask(cluster, "jobs")[0]["id"]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for headers in ({}, {"Authorization": f"Bearer {cluster.token}"}):
        url = f"{server}/shuffle?job={job}&partition=0"
        with pytest.raises(urllib.error.HTTPError) as refusal:
            opener.open(urllib.request.Request(url, bytes(8), headers))
        assert refusal.value.code in (401, 403)


def test_users_text_stays_text_on_the_terminal(cluster):
    cluster.add_worker(1)
    shown = submit(cluster, UNRULY, f"count {HOSTILE}\n", "--name", HOSTILE).stderr
    text = f"say {HOSTILE}\nthrow {HOSTILE}\n"
    shown += submit(cluster, UNRULY, text, "--overwrite", status=1).stderr
    shown += submit(cluster, "wordcount", "", "--overwrite", "--input", HOSTILE, status=2).stderr
    shown += cluster.run("mr-ctl", "jobs").stdout + cluster.run("mr-ctl", "jobs", "--json").stdout
    for job in ask(cluster, "jobs"):
        shown += "".join(cluster.run("mr-ctl", c, job["id"]).stdout for c in ("status", "logs"))
    assert shown.count("owned") >= 10
    assert "\x1b" not in shown
    assert "\x07" not in shown
