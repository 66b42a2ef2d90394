"""What the suites that are written in Python share: running programs and waiting for them."""

import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MILLRACE_BUILD_DIR", ROOT / "build"))
PROGRAMS = BUILD / "bin"
PACED_JOB = ROOT / "tests/support/paced_job.cc"
DEADLINE_SECONDS = 120

T = TypeVar("T")


def run(*command: str | Path, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end, and checks its exit status."""
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900, **options
    )
    assert result.returncode == status, f"{command}\n{result.stdout}{result.stderr}"
    return result


def until(condition: Callable[[], T | None]) -> T:
    """Waits for the condition to give something true, and returns that."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def reserve_port() -> socket.socket:
    """Keeps a port from being handed out, while a server that names it may come and go."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def clean_environment(home: Path) -> dict[str, str]:
    """Has none of the user's Millrace settings, and keeps state and caches under `home`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("MR_")}
    return kept | {"XDG_STATE_HOME": str(home / "state"), "XDG_CACHE_HOME": str(home / "cache")}
