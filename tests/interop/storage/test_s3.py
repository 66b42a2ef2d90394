"""What only S3 has: keys, regions, and errors inside a 200."""

import itertools

import pytest
from user import read_tree

from cluster import Cluster


@pytest.fixture
def store(minio):
    return minio


def test_keys_from_a_shared_file_and_a_session_token(user, minio, base):
    user.upload(base, {"a": "x\n"})
    del user.environment["AWS_ACCESS_KEY_ID"], user.environment["AWS_SECRET_ACCESS_KEY"]
    assert "there are no keys" in user.fs("ls", base, status=2).stderr

    key_id, secret, token = minio.temporary_keys()
    profile = f"aws_access_key_id = {key_id}\r\naws_secret_access_key={secret}\r\n"
    user.write(".aws", {"credentials": f"[work]\r\n{profile}aws_session_token = {token}\r\n"})
    user.environment["AWS_PROFILE"] = "work"
    assert user.submit("sort", "--input", base.replace("s3:", "s3a:")).stdout == "x\n"


def test_wrong_keys_and_a_missing_bucket_are_named(user, base):
    assert "NoSuchBucket" in user.submit("sort", "--input", "s3://none/in", status=2).stderr
    user.environment["AWS_SECRET_ACCESS_KEY"] = "mistyped-secret"
    refusal = user.submit("sort", "--input", base, status=2).stderr
    assert "AWS_SECRET_ACCESS_KEY" in refusal and "mistyped-secret" not in refusal


def test_keys_reach_no_job_log_journal_or_page(user, minio, base, capfd):
    user.upload(base, {"in": "x\n"})
    cluster = Cluster(user.folder, environment=user.environment)
    try:
        cluster.add_worker()
        paths = ["-input", f"{base}/in", "-output", f"{base}/out"]
        job = cluster.run("mr-submit", "streaming", *paths, "-mapper", "env", "-reducer", "cat")
        seen = [job.stderr, user.fs("cat", f"{base}/out").stdout]
        assert "PATH=" in seen[-1]
        (job_id,) = (job["id"] for job in cluster.api("jobs")["jobs"])
        seen += [str(cluster.api(f"jobs/{job_id}")), cluster.run("mr-ctl", "logs", job_id).stdout]
    finally:
        cluster.stop()
    seen += [*capfd.readouterr(), *map(str, read_tree(user.folder / "state").values())]
    assert not any(minio.secret in text or minio.key_id in text for text in seen)


def test_an_error_inside_a_200_is_not_success(user, minio, base, proxy):
    user.upload(base, {"in": "x\n"})
    answers = iter([b"  <Error><Code>InternalError</Code></Error>", b"   "])

    def rule(method, target):
        body = next(answers, None) if method == "POST" and "uploadId" in target else None
        return body and (200, {}, body)

    proxy.rule = rule
    user.submit("sort", "--input", f"{base}/in", "--output", f"{base}/out")
    assert next(answers, None) is None
    assert user.download(minio, f"{base}/out") == {"_SUCCESS": b"", "part-r-00000": b"x\n"}


def test_a_commit_that_fails_takes_its_parts_back(user, minio, base, proxy):
    user.upload(base, {"in": "a\nb\n"})
    denied = (403, {"Content-Type": "text/xml"}, b"<Error><Code>AccessDenied</Code></Error>")
    proxy.rule = lambda method, target: denied if method == "PUT" and "_SUCCESS" in target else None
    user.submit("sort", "--input", f"{base}/in", "--output", f"{base}/out", status=1)
    assert user.download(minio, base) == {"in": b"a\nb\n"}
    assert minio.leftovers(f"{base}/out") == []


def test_a_redirect_to_the_buckets_region_is_followed(user, base, proxy):
    user.upload(base, {"a": "x"})
    user.environment["AWS_REGION"] = "eu-west-1"
    requests = itertools.count()
    moved = (301, {"x-amz-bucket-region": "us-east-1"}, b"")
    proxy.rule = lambda *request: moved if next(requests) == 0 else None
    assert user.fs("cat", f"{base}/a").stdout == "x"
