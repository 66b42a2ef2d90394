"""Times Millrace against its peers and against itself, and prints Markdown tables."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import millrace
from measure import OUTPUT, WORK, Contender, generated, print_heading, print_row, race
from streaming import streaming

HERE = Path(__file__).resolve().parent
GB = 10**9
# Each job's input, and its size in units of --size. That many numbers are 45 million at 1 GB.
JOBS = {
    "wordcount": ("words", 1.0),
    "max-temperature": ("weather", 1.0),
    "average": ("scores", 1.0),
    "dedup": ("urls", 1.0),
    "sort": ("lines", 1.0),
    "sort-numbers": ("numbers", 0.4943),
}


def peer(name: str, job: str, source: Path) -> Contender:
    return Contender(name, [sys.executable, HERE / "peers.py", name, job, source, OUTPUT])


def hadoop(job: str, source: Path) -> Contender:
    jars = str(metadata.distribution("pyspark").locate_file("pyspark/jars/*"))
    subprocess.run(
        ["javac", "-proc:none", "-cp", jars, "-d", WORK, HERE / "HadoopJobs.java"], check=True
    )
    java = ["java", "-Xmx8g", "-cp", f"{jars}:{WORK}", "HadoopJobs"]
    return Contender("Hadoop", [*java, job, source, OUTPUT])


def gnu_sort(job: str, source: Path) -> Contender:
    unique = ["--unique"] if job == "dedup" else []
    return Contender("GNU sort", ["env", "LC_ALL=C", "sort", "-S8G", *unique, source, "-o", OUTPUT])


def peers(args: argparse.Namespace, cluster: millrace.Cluster) -> None:
    names = ["Millrace", "HTTPS", "Embedded", "DuckDB", "Polars", "GNU sort"]
    names += ["Spark", "Hadoop"] if args.jvm else []
    versions = ", ".join(f"{p} {metadata.version(p)}" for p in ("DuckDB", "Polars"))
    print_heading(f"Seconds (peak MB); {versions}", ["Job", *names, "Against the fastest"])
    with millrace.started("HTTPS", "--shuffle-tls", "on") as https:
        for job in args.job or JOBS:
            shape, scale = JOBS[job]
            source = args.input or generated(shape, int(args.size * scale))
            ours = [way.job(job, source) for way in (cluster, https, millrace.EMBEDDED)]
            theirs = [peer("DuckDB", job, source), peer("Polars", job, source)]
            theirs += [gnu_sort(job, source)] if job in ("sort", "dedup") else []
            theirs += [peer("Spark", job, source), hadoop(job, source)] if args.jvm else []
            race(ours + theirs, args.runs, same_job=job)
            cells = {c.name: f"{c.seconds:.2f} ({c.peak_memory / 1e6:.0f})" for c in ours + theirs}
            ratio = min(c.seconds for c in theirs) / ours[0].seconds
            print_row(job, *(cells.get(name, "") for name in names), f"{ratio:.1f}x")


def small(args: argparse.Namespace, cluster: millrace.Cluster) -> None:
    print_heading("Small jobs", ["Case", "Result"])
    dozen = generated("words", 850)
    query = (
        f"COPY (SELECT word, count(*) FROM (SELECT unnest(split(line, ' ')) AS word FROM"
        f" read_csv('{dozen.name}', columns={{line: text}})) GROUP BY ALL ORDER BY 1) TO 'output'"
    )
    program = next(Path(sys.prefix).glob("lib/*/site-packages/duckdb_cli/duckdb"))
    duckdb = Contender("DuckDB's whole process", [program, "-c", query])
    ways = [cluster.job("wordcount", dozen), millrace.EMBEDDED.job("wordcount", dozen), duckdb]
    race(ways, 7 * args.runs)
    for way in ways:
        share = way.seconds / duckdb.seconds
        print_row(f"12 lines: {way.name}", f"{way.seconds * 1000:.0f} ms, {share:.2f} of DuckDB's")

    text = generated("words", 20_000_000)
    tasks = cluster.job("wordcount", text, "--split-size", "2001")
    race([tasks], args.runs)
    print_row("10,000 tiny maps", f"{10_000 / tasks.seconds:,.0f} a second")

    if not (folder := WORK / "small-files").exists():
        folder.mkdir()
        subprocess.run(["split", "-a5", "-nl/20000", text, f"{folder}/"], check=True)
    one, many = cluster.job("wordcount", text), cluster.job("wordcount", folder)
    race([one, many], args.runs, same_job="wordcount")
    print_row("20 MB in 20,000 files", f"{many.seconds:.2f} s, against {one.seconds:.2f} s in one")


def cliffs(args: argparse.Namespace, cluster: millrace.Cluster) -> None:
    print_heading("Awkward inputs", ["Job", "Input", "Seconds", "Against ordinary input"])
    awkward = {
        "sort": ["ascending", "descending", "equal", "shared-prefix", "huge-lines"],
        "wordcount": ["distinct-words"],
    }
    for job, shapes in awkward.items():
        usual = generated(JOBS[job][0], args.size)
        cases = {"ordinary": cluster.job(job, usual)}
        cases |= {shape: cluster.job(job, generated(shape, args.size)) for shape in shapes}
        cases["500 reducers"] = cluster.job(job, usual, "--reducers", "500")
        race(list(cases.values()), args.runs)
        for name, case in cases.items():
            ratio = case.seconds / cases["ordinary"].seconds
            print_row(job, name, f"{case.seconds:.2f}", f"{ratio:.2f}")


def scale(args: argparse.Namespace, cluster: millrace.Cluster) -> None:
    columns = ["Job", "Seconds", "Ratio", "CPU seconds", "Ratio", "Largest process, MB"]
    print_heading("Ten times the input, under --memory 256M", columns)
    for job in ("sort", "wordcount"):
        one, ten = (
            cluster.job(job, generated(JOBS[job][0], n * args.size), "--memory", "256M")
            for n in (1, 10)
        )
        race([one, ten], args.runs)
        print_row(
            job,
            f"{one.seconds:.2f} to {ten.seconds:.1f}",
            f"{ten.seconds / one.seconds:.1f}",
            f"{one.cpu_seconds:.2f} to {ten.cpu_seconds:.1f}",
            f"{ten.cpu_seconds / one.cpu_seconds:.1f}",
            f"{ten.largest_process / 1e6:.0f}",
        )


def gzip(args: argparse.Namespace, cluster: millrace.Cluster) -> None:
    print_heading("One gzip file, so one core", ["max-temperature", "igzip -t", "Ratio"])
    plain = generated("weather", args.size)
    if not (packed := plain.with_suffix(".gz")).exists():
        subprocess.run(["igzip", "-3", "--keep", plain], check=True)
    ours, inflate = cluster.job("max-temperature", packed), Contender("", ["igzip", "-t", packed])
    race([ours, inflate], args.runs)
    print_row(
        *(f"{n:.2f}" for n in (ours.seconds, inflate.seconds, ours.seconds / inflate.seconds))
    )


SUITES: dict[str, Callable[[argparse.Namespace, millrace.Cluster], None]] = {
    suite.__name__: suite for suite in (peers, small, cliffs, gzip, scale, streaming)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", help=f"of {', '.join(SUITES)}; default peers and small"
    )
    parser.add_argument("--job", action="append", choices=JOBS, help="time only this one")
    parser.add_argument("--input", type=lambda p: Path(p).resolve(), help="a file of your own")
    parser.add_argument("--size", type=int, default=GB, help="of generated input, in bytes")
    parser.add_argument("--runs", type=int, default=5, help="timed runs after the first")
    parser.add_argument("--jvm", action="store_true", help="add Spark and Hadoop, which are slow")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()}")
    with millrace.started("Millrace") as cluster:
        for name in args.suites or ["peers", "small"]:
            SUITES[name](args, cluster)


if __name__ == "__main__":
    main()
