"""Runs clang-tidy on the sources named, and for each header named on a source that includes it.

Nearly all of clang-tidy's time goes on library headers, so two things spare it that work:
- A source is skipped if it has passed before with the same content, headers, flags and settings.
- The sources of one target are joined and checked as one. Any that does not compile that way,
  as when two of them define the same private name, is checked apart.
"""

import bisect
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "millrace", "tidy")
TIDY = "clang-tidy-19"
GCC_ONLY_FLAGS = {"-fno-gnu-unique"}


@dataclass(frozen=True)
class Source:
    path: Path
    target: str
    flags: tuple[str, ...]


def compiled_sources() -> dict[Path, Source]:
    sources = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        _compiler, *flags, _o, output, _c, path = shlex.split(entry["command"])
        flags = [flag for flag in flags if flag not in GCC_ONLY_FLAGS]
        target = output.partition(".dir/")[0]
        sources[Path(path)] = Source(Path(path), target, (*flags, "-Wno-error"))
    return {path: s for path, s in sources.items() if not path.is_relative_to(ROOT / "build")}


def source_at(path: Path, compiled: dict[Path, Source]) -> Source:
    """A source that this build does not compile borrows the flags of its nearest neighbour."""
    if path in compiled:
        return compiled[path]
    nearest = max(compiled, key=lambda other: len(os.path.commonpath([path, other])))
    return Source(path, str(path), (*compiled[nearest].flags, f"-I{ROOT}/jobs/include"))


@cache
def files_read(source: Source) -> list[Path]:
    command = ["c++", *source.flags, "-M", "-MG", str(source.path)]
    rule = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [Path(name) for name in shlex.split(rule.replace("\\\n", ""))[1:]]


@cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else ""


def pass_mark(source: Source) -> Path:
    """The file whose presence shows that exactly this input has passed, in any checkout."""
    inputs = [Path("/usr/bin", TIDY), ROOT / ".clang-tidy", *files_read(source)]
    text = repr([source.flags, [(str(path), digest(path)) for path in inputs]])
    return PASSED / hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()


def tidy(path: Path, flags: tuple[str, ...]) -> str:
    """Returns the complaints, which are empty only if it passed."""
    command = [TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", str(path), "--", *flags]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if run.returncode == 0 else run.stdout or f"{path}: {TIDY} failed\n{run.stderr}"


def tidy_joined(sources: list[Source]) -> str:
    """Checks the sources as one. The complaints name the sources' own lines."""
    texts = [source.path.read_text() + "\n" for source in sources]
    lines_before = [0, *itertools.accumulate(text.count("\n") for text in texts)]

    def own_place(place: re.Match[str]) -> str:
        line = int(place[1])
        index = bisect.bisect_left(lines_before, line) - 1
        return f"{sources[index].path}:{line - lines_before[index]}"

    with tempfile.NamedTemporaryFile("w", suffix=".cc") as joined:
        joined.writelines(texts)
        joined.flush()
        folders = {f"-iquote{source.path.parent}" for source in sources}
        complaints = tidy(Path(joined.name), (*sources[0].flags, *folders))
    return re.sub(rf"{re.escape(joined.name)}:(\d+)", own_place, complaints)


def check(sources: list[Source]) -> bool:
    alone = len(sources) == 1
    complaints = tidy(sources[0].path, sources[0].flags) if alone else tidy_joined(sources)
    clashes = re.findall(r"^(.+?):\d+:\d+: error: (.*) \[clang-diagnostic-", complaints, re.M)
    if clashes and not alone:
        print("Checking apart, because of:", *clashes[0], flush=True)
        paths = {Path(path) for path, _ in clashes}
        apart = [source for source in sources if source.path in paths] or sources
        rest = [source for source in sources if source not in apart]
        results = [check(part) for part in [*([source] for source in apart), rest] if part]
        return all(results)
    if complaints:
        print(complaints, flush=True)
        return False
    for source in sources:
        pass_mark(source).touch()
    return True


def main(names: list[str]) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    compiled = compiled_sources()
    named = {Path(name).resolve() for name in names}
    sources = {source_at(path, compiled) for path in named if path.suffix == ".cc"}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        unseen = named.difference(*pool.map(files_read, sources))
        for source in compiled.values():
            if unseen and not unseen.isdisjoint(files_read(source)):
                sources.add(source)
                unseen.difference_update(files_read(source))

        batches = defaultdict(list)
        for source in sorted(sources, key=lambda source: source.path):
            if not pass_mark(source).exists():
                batches[source.target, source.flags].append(source)
        print(f"{sum(map(len, batches.values()))} of {len(sources)} sources to check", flush=True)
        results = list(pool.map(check, sorted(batches.values(), key=len, reverse=True)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
