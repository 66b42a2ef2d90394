"""One HDFS and one MinIO for the whole run, and a folder on them for each test."""

import os
import uuid

import pytest
from faulty_proxy import FaultyProxy
from servers import Hdfs, Minio
from user import User

from cluster import compile_paced_job

# No test may reach a store that the person running it has set up.
for name in [name for name in os.environ if name.startswith(("AWS_", "HADOOP_"))]:
    del os.environ[name]


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    server = Hdfs(tmp_path_factory.mktemp("hdfs"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    server = Minio(tmp_path_factory.mktemp("minio"))
    yield server
    server.stop()


@pytest.fixture(params=["hdfs", "minio"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def base(store):
    """A new folder's URL."""
    return f"{store.root}/{uuid.uuid4().hex}"


@pytest.fixture
def user(store, tmp_path):
    user = User(tmp_path, store.environment)
    yield user
    user.stop()


@pytest.fixture
def proxy(store, user):
    """From now on, the user's programs reach the store through it."""
    proxy = FaultyProxy(store.address())
    user.environment |= store.environment_through(proxy.address)
    yield proxy
    proxy.stop()


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    return compile_paced_job(tmp_path_factory.mktemp("plugin"))
