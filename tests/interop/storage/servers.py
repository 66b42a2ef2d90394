"""Real stores on loopback, each with a client of its own that is not Millrace."""

import html
import json
import os
import re
import socket
import subprocess
import urllib.parse
from pathlib import Path

from user import read_tree

from processes import free_port, is_listening, run, until

HERE = Path(__file__).parent
TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "millrace"
CURL = ["curl", "--silent", "--show-error", "--noproxy", "*"]


def write_configuration(path, properties):
    pairs = (f"<name>{name}</name><value>{value}</value>" for name, value in properties.items())
    body = "".join(f"<property>{pair}</property>" for pair in pairs)
    path.write_text(f"<configuration>{body}</configuration>")


class Hdfs:
    """Two NameNodes, of which `active` is in charge, and a DataNode."""

    root = "hdfs://test"

    def __init__(self, folder, options=("-XX:TieredStopAtLevel=1", "-Dblocksize=1048576")):
        self.folder = folder
        self.active = 1
        self.ca_file = self.make_keys()
        # Hadoop looks up even a name service's name. With this file, Java asks no DNS server.
        (folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        options = [*options, f"-Djdk.net.hosts.file={folder}/hosts"]
        java = ["java", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", *options]
        self.process = subprocess.Popen(
            [*java, "-cp", f"{TOOLS}/hadoop-jars/*:{folder}", HERE / "hdfs/MiniHdfs.java", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"HADOOP_USER_NAME": "ann", "LC_ALL": "C.UTF-8"},
        )
        assert self.answer() == 0
        self.environment = {"HADOOP_CONF_DIR": str(folder), "HADOOP_USER_NAME": "ann"}

    def make_keys(self):
        key, certificate, store = (self.folder / name for name in ("key", "ca", "keys.p12"))
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        names = "subjectAltName=DNS:localhost,IP:127.0.0.1"
        run(*new.split(), "-addext", names, "-keyout", key, "-out", certificate)
        export = ["openssl", "pkcs12", "-export", "-passout", "pass:testing"]
        run(*export, "-in", certificate, "-inkey", key, "-out", store)
        keystore = {"location": store, "password": "testing", "type": "pkcs12"}
        properties = {f"ssl.server.keystore.{name}": value for name, value in keystore.items()}
        write_configuration(self.folder / "ssl-server.xml", properties)
        return certificate

    def answer(self):
        assert self.process.stdout
        return int(self.process.stdout.readline())

    def command(self, *words):
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        assert self.answer() == 0, words

    def failover(self):
        self.command("failover")
        self.active = 1 - self.active

    def address(self, kind="http"):
        key = f"dfs.namenode.{kind}-address.test.nn{self.active}"
        site = (self.folder / "hdfs-site.xml").read_text()
        return re.findall(f"<name>{key}</name><value>(.*?)</value>", site)[0]

    def environment_through(self, proxy_address):
        return self.environment | {"MR_HDFS_HTTP": proxy_address}

    def download(self, url, folder):
        """Returns the files under `url` as Hadoop's own client reads them, over its own RPC."""
        self.command("fs", "-get", url, folder)
        return read_tree(folder)

    def leftovers(self, url):
        """Whatever a job has left beside or under its output."""
        parent = urllib.parse.quote(url.removeprefix(self.root).rpartition("/")[0])
        answer = run(*CURL, f"http://{self.address()}/webhdfs/v1{parent}?op=LISTSTATUS").stdout
        names = (entry["pathSuffix"] for entry in json.loads(answer)["FileStatuses"]["FileStatus"])
        return [name for name in names if name.startswith(".")]

    def stop(self):
        self.process.kill()
        self.process.wait()


class Minio:
    root = "s3://bucket"
    key_id = "key-id-of-the-tests"
    secret = "secret/of+the-tests"

    def __init__(self, folder):
        self.port = free_port()
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://{self.address()}",
            "AWS_ACCESS_KEY_ID": self.key_id,
            "AWS_SECRET_ACCESS_KEY": self.secret,
        }
        self.process = subprocess.Popen(
            [TOOLS / "minio/bin/minio", "server", "--quiet", "--address", self.address(), folder],
            env={
                "HOME": str(folder),
                "PATH": os.environ["PATH"],
                "MINIO_ROOT_USER": self.key_id,
                "MINIO_ROOT_PASSWORD": self.secret,
                "MINIO_BROWSER": "off",
                "MINIO_UPDATE": "off",
            },
        )
        until(lambda: is_listening(self.port) and not self.request("bucket", "-X", "PUT"))

    def address(self):
        return f"127.0.0.1:{self.port}"

    def environment_through(self, proxy_address):
        return self.environment | {"AWS_ENDPOINT_URL": f"http://{proxy_address}"}

    def curl(self, target, service="s3"):
        signing = ["--aws-sigv4", f"aws:amz:us-east-1:{service}"]
        unsigned = ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"] if service == "s3" else []
        user = ["--user", f"{self.key_id}:{self.secret}"]
        return [*CURL, *signing, *unsigned, *user, f"http://{self.address()}/{target}"]

    def request(self, target, *options, service="s3"):
        return subprocess.check_output([*self.curl(target, service), *options])

    def keys(self, url, query="list-type=2&prefix={}"):
        prefix = urllib.parse.quote(url.removeprefix(self.root + "/"), safe="")
        answer = self.request("bucket?" + query.format(prefix)).decode()
        return [html.unescape(key) for key in re.findall("<Key>(.*?)</Key>", answer)]

    def download(self, url, folder):
        """Returns the objects under `url` as curl reads them."""
        start = len(url) - len(self.root)
        keys = self.keys(url + "/")
        return {key[start:]: self.request("bucket/" + urllib.parse.quote(key)) for key in keys}

    def leftovers(self, url):
        """Whatever a job has left beside or under its output."""
        parts = (f"{url}/part-r-{number:05}" for number in range(3))
        pending = [key for part in parts for key in self.keys(part, "prefix={}&uploads=")]
        return pending + self.keys(url + "/_millrace")

    def temporary_keys(self):
        form = "Action=AssumeRole&Version=2011-06-15"
        answer = self.request("", "--data", form, service="sts").decode()
        names = ("AccessKeyId", "SecretAccessKey", "SessionToken")
        return [re.findall(f"<{name}>(.*?)</{name}>", answer)[0] for name in names]

    def stop(self):
        self.process.kill()
        self.process.wait()
