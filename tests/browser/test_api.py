import base64
import gzip
import json
import random
import subprocess
from urllib.error import HTTPError

import pytest


def refusal(call, *arguments, **options):
    with pytest.raises(HTTPError) as raised:
        call(*arguments, **options)
    return raised.value.status, raised.value.read().decode()


def test_every_view_has_json_behind_the_token(cluster):
    cluster.add_worker()
    job = cluster.submit({"a": "a b\n"}, job="wordcount")
    cluster.run("mr-ctl", "wait", job)

    assert cluster.api("jobs")["jobs"][0]["id"] == job
    assert cluster.api(f"jobs/{job}")["counters"]["output_records"] == 2
    assert cluster.api(f"jobs/{job}/tasks?stage=reduce")["total"] == 1
    assert cluster.api(f"jobs/{job}/timeline")["lanes"]
    assert cluster.api(f"jobs/{job}/logs")["logs"] == []
    parts = ["", "/tasks", "/timeline", "/logs", "/debug"]
    for path in ["cluster", "jobs", "token", *(f"jobs/{job}{part}" for part in parts)]:
        for headers in [{}, {"Authorization": "Bearer wrong"}]:
            status, body = refusal(cluster.fetch, f"/api/{path}", headers)
            assert status == 403
            assert "mr-ctl url" in json.loads(body)["error"]


def test_a_wrong_request_is_told_why(cluster):
    assert refusal(cluster.api, "jobs/none")[0] == 404
    assert refusal(cluster.api, "")[0] == 404
    assert refusal(cluster.fetch, "/assets/missing.js")[0] == 404
    assert refusal(cluster.fetch, "/api/jobs", method="DELETE")[0] == 405
    for query, says in [("limit=-1", "whole number"), ("stage=mop", "sample, map or reduce")]:
        status, body = refusal(cluster.api, f"jobs/none/tasks?{query}")
        assert status == 400
        assert says in body


def test_health_and_metrics_are_open_and_name_nothing(cluster):
    worker = cluster.add_worker(slots=3)
    job = cluster.submit({"a": "a\n"}, "--name", "payroll", job="wordcount")
    cluster.run("mr-ctl", "wait", job)

    assert cluster.fetch("/healthz") == "ok\n"
    metrics = cluster.fetch("/metrics")
    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
    assert "millrace_slots 3\n" in metrics
    assert 'millrace_jobs_finished_total{state="succeeded"} 1\n' in metrics
    assert [name for name in (worker, job, "payroll", "wordcount") if name in metrics] == []


def test_slow_jobs_are_diagnosed_alike_everywhere(cluster):
    cluster.add_worker()
    lines = base64.encodebytes(random.Random(1).randbytes(30 << 20))
    (cluster.folder / "plain").write_bytes(lines)
    (cluster.folder / "whole.gz").write_bytes(gzip.compress(lines, compresslevel=0))
    for options, says in [
        ("--input whole.gz --output a", "whole.gz (41 MiB) cannot be split"),
        (
            "--input plain --output b --memory 16M --split-size 1G --reducers 100",
            "their 16 MiB of memory was full",
        ),
    ]:
        summary = cluster.run("mr-submit", "sort", *options.split()).stderr
        job = cluster.api("jobs")["jobs"][0]
        assert says in job["diagnosis"]
        assert job["diagnosis"] in summary
        assert job["diagnosis"] in cluster.run("mr-ctl", "status", job["id"]).stdout
