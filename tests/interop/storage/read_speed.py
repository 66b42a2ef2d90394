"""Times reading 1 GiB from each store, with `mr-ctl fs cat` and with curl.

From the project's root, after `./dev build` and tests/interop/storage/install-servers:

    PYTHONPATH=tests/support python3 tests/interop/storage/read_speed.py [local] [hdfs] [s3]
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from servers import CURL, Hdfs, Minio
from user import User

from processes import PROGRAMS

RUNS = 5


def seconds(command: list[str], user: User) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=user.environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def compare(url: str, curl: list[str], user: User) -> None:
    commands = [str(PROGRAMS / "mr-ctl"), "fs", "cat", url], [*curl, "--fail"]
    _warm_up, *rounds = ([seconds(command, user) for command in commands] for _ in range(RUNS + 1))
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"{url}: Millrace {ours:.2f} s, curl {theirs:.2f} s, ratio {ours / theirs:.2f}")


def measure(kind: str, data: Path) -> None:
    folder = data.with_name(kind)
    folder.mkdir()
    if kind == "local":
        compare(str(data), [*CURL, data.as_uri()], User(folder, {}))
        return
    with contextlib.ExitStack() as stack:
        store: Hdfs | Minio
        if kind == "hdfs":
            store = Hdfs(folder, options=[f"-Dblocksize={128 << 20}"])
            curl = [*CURL, "--location", f"http://{store.address()}/webhdfs/v1/data?op=OPEN"]
        else:
            store = Minio(folder)
            curl = store.curl("bucket/data")
        stack.callback(store.stop)
        user = User(folder, store.environment)
        user.fs("put", data, f"{store.root}/data")
        os.sync()
        compare(f"{store.root}/data", curl, user)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data")
        data.write_bytes(os.urandom(1 << 20) * 1024)
        for kind in sys.argv[1:] or ["local", "hdfs", "s3"]:
            measure(kind, data)


if __name__ == "__main__":
    main()
