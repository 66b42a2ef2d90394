import pytest
from steering import SteeredCluster


@pytest.fixture
def cluster(tmp_path):
    cluster = SteeredCluster(tmp_path)
    yield cluster
    cluster.stop()
