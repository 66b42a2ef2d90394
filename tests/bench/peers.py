"""peers.py PEER JOB INPUT OUTPUT: runs one job on DuckDB, Polars or Spark, with all cores.

It prints the query's own time, which leaves out starting Python, imports and any JVM. No peer is
asked to sort the output of dedup, and none syncs its output.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

GOOD_READING = "substr(line, 88, 5) <> '+9999' AND substr(line, 93, 1) IN ('0', '1', '4', '5', '9')"
# The same SQL serves DuckDB and Spark, but for the word that turns a list into rows.
QUERIES = {
    "wordcount": "SELECT word, count(*) FROM (SELECT {rows}(split(line, ' ')) AS word FROM {t})"
    " GROUP BY word ORDER BY word",
    "max-temperature": "SELECT substr(line, 16, 4) AS year, max(CAST(substr(line, 88, 5) AS INT))"
    f" FROM {{t}} WHERE {GOOD_READING} GROUP BY year ORDER BY year",
    "average": "SELECT name, avg(score) FROM {t} GROUP BY name ORDER BY name",
    "dedup": "SELECT DISTINCT line FROM {t}",
    "sort": "SELECT line FROM {t} ORDER BY line",
    "sort-numbers": "SELECT row_number() OVER (ORDER BY n), n FROM {t} ORDER BY 1",
}


def columns_of(job: str) -> dict[str, str]:
    if job == "average":
        return {"name": "STRING", "score": "DOUBLE"}
    return {"n": "BIGINT"} if job == "sort-numbers" else {"line": "STRING"}


def separator_of(job: str) -> str:
    return " " if job == "average" else "\t"


def duckdb_query(job: str, source: str, target: str) -> Callable[[], Any]:
    import duckdb

    table = (
        f"read_csv($source, auto_detect=false, header=false, quote='', escape='',"
        f" delim='{separator_of(job)}', columns={columns_of(job)})"
    )
    query = QUERIES[job].format(t=table, rows="unnest")
    if job == "sort-numbers":  # Numbering a sorted stream is quicker than a sorting window.
        query = f"SELECT row_number() OVER (), n FROM (SELECT n FROM {table} ORDER BY n)"
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar=false")
    connection.execute(f"SET preserve_insertion_order={job != 'dedup'}")
    copy = f"COPY ({query}) TO $target (FORMAT csv, HEADER false, DELIMITER '\t', QUOTE '')"
    return lambda: connection.execute(copy, {"source": source, "target": target})


def polars_query(job: str, source: str, target: str) -> Callable[[], Any]:
    import polars as pl

    types = {"STRING": pl.String, "DOUBLE": pl.Float64, "BIGINT": pl.Int64}
    schema = {name: types[kind] for name, kind in columns_of(job).items()}
    table = pl.scan_csv(
        source, has_header=False, separator=separator_of(job), quote_char=None, schema=schema
    )
    line = pl.col("line")
    reading = line.str.slice(87, 5)
    plans: dict[str, Callable[[], Any]] = {
        "wordcount": lambda: (
            table.select(line.str.split(" ")).explode("line").group_by("line").len().sort("line")
        ),
        "max-temperature": lambda: (
            table.filter(reading != "+9999", line.str.slice(92, 1).is_in(list("01459")))
            .group_by(line.str.slice(15, 4))
            .agg(reading.cast(pl.Int32).max().alias("most"))
            .sort("line")
        ),
        "average": lambda: table.group_by("name").mean().sort("name"),
        "dedup": lambda: table.unique(),
        "sort": lambda: table.sort("line"),
        "sort-numbers": lambda: table.sort("n").with_row_index(offset=1),
    }
    plan = plans[job]()
    return lambda: plan.sink_csv(target, include_header=False, separator="\t", quote_style="never")


def spark_query(job: str, source: str, target: str) -> Callable[[], Any]:
    from pyspark.sql import SparkSession

    spark = (
        SparkSession.builder.master("local[*]")
        .config("spark.driver.memory", "8g")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.shuffle.partitions", "8")
        .getOrCreate()
    )
    schema = ", ".join(f"{name} {kind}" for name, kind in columns_of(job).items())
    spark.read.csv(source, schema, sep=separator_of(job), quote="").createTempView("t")
    result = spark.sql(QUERIES[job].format(t="t", rows="explode"))
    return lambda: result.write.csv(target, sep="\t", quote="")


def main() -> None:
    peer, job, source, target = sys.argv[1:]
    prepare = {"DuckDB": duckdb_query, "Polars": polars_query, "Spark": spark_query}[peer]
    query = prepare(job, source, target)
    start = time.perf_counter()
    query()
    print(f"seconds={time.perf_counter() - start}")


if __name__ == "__main__":
    main()
