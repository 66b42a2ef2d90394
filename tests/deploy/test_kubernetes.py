"""A real API server takes the kustomization. It has no nodes, so no pod is started."""

import json
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from processes import PROGRAMS, ROOT, clean_environment, free_port, run, until

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["etcd", "kube-apiserver", "kubectl"])),
    reason="needs etcd, kube-apiserver and kubectl",
)


@pytest.fixture
def kubectl(tmp_path):
    """The start of a command that talks to a new API server."""
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port = free_port()
    (tmp_path / "tokens").write_text("token,admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", tmp_path / "key")
    servers = [
        f"""etcd --listen-client-urls={etcd} --advertise-client-urls={etcd}
            --listen-peer-urls={peer}""",
        f"""kube-apiserver --etcd-servers={etcd} --bind-address=127.0.0.1 --secure-port={port}
            --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=.
            --token-auth-file=tokens --service-account-issuer=test --service-account-key-file=key
            --service-account-signing-key-file=key --service-cluster-ip-range=10.96.0.0/24""",
    ]
    command = f"""kubectl --kubeconfig=/dev/null --cache-dir={tmp_path}/kubectl --token=token
        --server=https://127.0.0.1:{port} --certificate-authority={tmp_path}/apiserver.crt
        --namespace=millrace --warnings-as-errors""".split()
    with ExitStack() as stack:
        for server in servers:
            process = stack.enter_context(subprocess.Popen(server.split(), cwd=tmp_path))
            stack.callback(process.kill)
        until(lambda: subprocess.run([*command, "get", "--raw=/readyz"]).returncode == 0)
        yield command


def test_the_api_server_accepts_it(kubectl, tmp_path):
    folder = shutil.copytree(ROOT / "deploy/kubernetes", tmp_path / "kubernetes")
    make_credentials = [PROGRAMS / "mr-master", "--init", "--credentials", "credentials"]
    run(*make_credentials, cwd=folder, env=clean_environment(tmp_path))

    # The namespace warns of a pod that breaks the restricted security profile.
    run(*kubectl, "apply", "--validate=strict", "--kustomize", folder)
    run(*kubectl, "scale", "deployment/worker", "--replicas=5")

    def get(name):
        return json.loads(run(*kubectl, "get", name, "--output=json").stdout)

    (secret,) = get("secrets")["items"]
    assert list(secret["data"]) == ["credentials"]
    assert get("deployment/worker")["spec"]["replicas"] == 5
    for name in ["statefulset/master", "deployment/worker"]:
        pod = get(name)["spec"]["template"]["spec"]
        assert pod["volumes"][-1]["secret"]["secretName"] == secret["metadata"]["name"]
        assert pod["containers"][0]["image"].startswith("registry.example.com/millrace:")
