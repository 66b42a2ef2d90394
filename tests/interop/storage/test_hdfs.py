"""What only HDFS has: name services, blocks, users and its several ports."""

import json

import pytest

from processes import free_port, until


@pytest.fixture
def store(hdfs):
    return hdfs


def test_every_way_of_naming_the_cluster(user, hdfs, base):
    user.upload(base, {"a": "found"})
    path = base.removeprefix(hdfs.root) + "/a"
    for root in ("hdfs://", "webhdfs://test", f"hdfs://{hdfs.address('rpc')}"):
        assert user.fs("cat", root + path).stdout == "found"

    del user.environment["HADOOP_CONF_DIR"]
    assert user.fs("cat", f"webhdfs://{hdfs.address()}{path}").stdout == "found"
    assert "HADOOP_CONF_DIR" in user.fs("cat", f"hdfs://{path}", status=2).stderr
    user.environment["MR_HDFS_HTTP"] = hdfs.address()
    assert user.fs("cat", f"hdfs://{hdfs.address('rpc')}{path}").stdout == "found"


def test_tls_needs_a_trusted_authority(user, hdfs, base):
    secure = base.replace("hdfs:", "swebhdfs:")
    assert "MR_HDFS_CA_FILE" in user.fs("ls", secure, status=2).stderr
    user.environment["MR_HDFS_CA_FILE"] = str(hdfs.ca_file)
    user.upload(f"{secure}/in", {"a": "b\na\n"})
    user.submit("sort", "--input", f"{secure}/in", "--output", f"{secure}/out")
    assert user.download(hdfs, f"{base}/out")["part-r-00000"] == b"a\nb\n"


def test_a_wrong_port_names_the_setting(user, hdfs):
    for address in (f"127.0.0.1:{free_port()}", hdfs.address("rpc")):
        user.environment["MR_HDFS_HTTP"] = address
        refusal = user.submit("sort", "--input", "hdfs://127.0.0.1:9000/in", status=2).stderr
        assert "MR_HDFS_HTTP" in refusal and "50070" in refusal


def test_a_job_outlives_a_failover(user, hdfs, base, plugin):
    user.upload(base, {"in": "wait\n"})
    paths = ["--input", f"{base}/in", "--output", f"{base}/out"]
    job = user.start("mr-submit", plugin, "--param", f"gate={user.folder}/gate", *paths)
    until(lambda: "publish" in user.fs("ls", "-r", base).stdout)
    hdfs.failover()
    (user.folder / "gate").touch()
    assert job.wait() == 0
    assert user.download(hdfs, f"{base}/out")["part-r-00000"] == b"wait\t1\n"


def test_a_task_whose_first_request_is_a_write_finds_the_active_name_node(user, hdfs, base):
    if hdfs.active == 0:
        hdfs.failover()
    local = user.write("in", {"a": "x\n"})
    user.submit("sort", "--input", local, "--output", base, "--max-attempts", "1")
    assert user.download(hdfs, base)["part-r-00000"] == b"x\n"


def test_splits_follow_the_blocks_of_a_file_that_hadoop_wrote(user, hdfs, base):
    local = user.write("in", {"a": "word\n" * 700_000})
    hdfs.command("fs", "-put", local, base)
    summary = user.submit("wordcount", "--input", base, "--output", "out", "--json").stdout
    assert json.loads(summary)["stages"][0]["tasks"] == 4
    assert (user.folder / "out/part-r-00000").read_text() == "word\t700000\n"


def test_hadoop_user_name_sets_the_user_and_the_home(user, hdfs):
    user.environment["MR_DEFAULT_FS"] = hdfs.root
    user.upload("private", {"a": "mine"})
    assert user.fs("cat", "/user/ann/private/a").stdout == "mine"
    user.environment["HADOOP_USER_NAME"] = "bob"
    assert "HADOOP_USER_NAME" in user.fs("rm", "/user/ann/private/a", status=2).stderr


def test_kerberos_is_refused_by_name(user, base, proxy):
    proxy.rule = lambda *request: (401, {"WWW-Authenticate": "Negotiate"}, b"<html></html>")
    assert "Kerberos" in user.submit("sort", "--input", base, status=2).stderr


def test_a_server_without_paged_listing_or_block_locations(user, base, proxy):
    user.upload(base, {"a": "x\n"})
    body = b'{"RemoteException": {"exception": "IllegalArgumentException"}}'
    unknown = (400, {"Content-Type": "application/json"}, body)
    proxy.rule = lambda _, target: unknown if "BATCH" in target or "BLOCKLOC" in target else None
    assert user.submit("sort", "--input", base).stdout == "x\n"
