"""Runs the examples of one page of the manual: run_examples.py PAGE BIN_FOLDER.

A `cpp` block whose first line is `// NAME.cc` is saved under that name. In a `console` block, the
lines that start with `$ ` or `> ` are a shell script, and the others are what it must print.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROMPTS = ("$ ", "> ")


def run_console(block: str, folder: Path, environment: dict[str, str]) -> str | None:
    """Returns what went wrong, if anything did."""
    lines = block.splitlines(keepends=True)
    script = "".join(line[2:] for line in lines if line.startswith(PROMPTS))
    expected = "".join(line for line in lines if not line.startswith(PROMPTS))
    run = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if run.returncode == 0 and run.stdout == expected:
        return None
    return f"{block}exited with {run.returncode}, and printed:\n{run.stdout}{run.stderr}"


def main(page: Path, programs: Path) -> str | None:
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    scripts = [block for language, block in blocks if language == "console"]
    if not scripts:
        return f"{page} has no examples"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        environment = {
            name: text for name, text in os.environ.items() if not name.startswith("MR_")
        }
        environment["PATH"] = f"{programs}:{environment['PATH']}"
        environment["XDG_CACHE_HOME"] = str(folder / "cache")
        for language, block in blocks:
            if language == "cpp":
                name = re.match(r"// (\w+\.cc)\n", block)
                if name is None or not any(name[1] in text for text in scripts):
                    return f"no example runs this code:\n{block}"
                (folder / name[1]).write_text(block, "utf-8")
            elif language == "console" and (fault := run_console(block, folder, environment)):
                return fault
    return None


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
