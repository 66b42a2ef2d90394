"""Real Hadoop Streaming, on its local job runner. tests/interop/streaming installs the jars."""

import os
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
CLASS_PATH = f"{CACHE}/millrace/streaming-jars/*"


def local_runner_flags(scratch: Path) -> list[str]:
    """Keep Hadoop's files under `scratch`, and spare each job a wait of up to five seconds."""
    properties = {
        "hadoop.tmp.dir": scratch,
        "mapreduce.jobtracker.staging.root.dir": scratch / "staging",
        "mapreduce.client.completion.pollinterval": 20,
        "mapreduce.client.progressmonitor.pollinterval": 20,
    }
    return [word for name, value in properties.items() for word in ("-D", f"{name}={value}")]
