"""Times read_flows beside pandas.read_csv, and on simulated BACI files rolled up to chapters.

    python tests/benchmarks/bench_reading.py [ROWS ...]

The default is 5 and 50 million rows, which need about 4 GB in the temporary folder. Each size is
read in a fresh process, and its totals are checked against those of the generator.
"""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import best, duration, header, in_fresh_process, peak_gigabytes, row, timed

import nxtrade as nt

SIZES = 5_000_000, 50_000_000
ROWS_A_YEAR = 10_000_000  # as in BACI
COUNTRIES, CHAPTERS, CODES_A_CHAPTER = 200, 96, 52
ROWS_A_PAIR = 400
RUN = 10  # a pair's rows come ten to a chapter, so a year rolls up to a million flows


def generate(folder, size):
    """Write a file a year, and give each chapter's total in dollars."""
    import duckdb
    import pycountry

    codes = sorted({int(country.numeric) for country in pycountry.countries} - {492})[:COUNTRIES]
    duckdb.execute("SET enable_progress_bar = false")
    totals = {}
    for year, start in enumerate(range(0, size, ROWS_A_YEAR), 2001):
        rows = f"""
            SELECT {year} AS t,
                {codes}[1 + pair % {COUNTRIES}] AS i,
                {codes}[1 + (pair + 1 + pair // {COUNTRIES}) % {COUNTRIES}] AS j,
                10000 * chapter + 1000 + (pair + n % {RUN}) % {CODES_A_CHAPTER} AS k,
                dollars, chapter
            FROM (
                SELECT n, n // {ROWS_A_PAIR} AS pair,
                    1 + (pair + n % {ROWS_A_PAIR} // {RUN}) % {CHAPTERS} AS chapter,
                    (1 + hash(n, {year}) % 10 ** (1 + n % 7))::BIGINT AS dollars
                FROM range({min(ROWS_A_YEAR, size - start)}) AS numbers(n)
            )"""
        duckdb.execute(f"""COPY (
            SELECT t, i, j, k, dollars / 1000 AS v, format('{{:13.3f}}', dollars / 7000) AS q
            FROM ({rows})) TO '{folder}/BACI_HS17_Y{year}_V202401.csv'""")
        sums = duckdb.execute(f"SELECT chapter, sum(dollars) FROM ({rows}) GROUP BY ALL").fetchall()
        for chapter, dollars in sums:
            totals[f"{chapter:02}"] = totals.get(f"{chapter:02}", 0) + dollars
    return totals


def roll_up(folder):
    read, paths = nt.read_flows, sorted(Path(folder).glob("*.csv"))
    seconds, flows = timed(lambda: read(*paths, digits=2))
    return seconds, peak_gigabytes(), len(flows), flows.groupby("product")["value"].sum().to_dict()


def beside_pandas():
    """pandas only parses the file. read_flows also checks, merges and sorts it."""
    if not os.environ.get("NXTRADE_SHARED"):
        print("Skipped the real table: NXTRADE_SHARED is not set.")
        return
    path = Path(os.environ["NXTRADE_SHARED"], "data/trade/dots_1960_2020.csv.gz")
    theirs, table = best(lambda: pd.read_csv(path))
    ours, flows = best(lambda: nt.read_flows(path))
    if len(flows) != len(table) or abs(flows["value"].sum() / table["value"].sum() - 1) > 1e-12:
        sys.exit("read_flows and pandas read different flows.")
    header("File", "Rows", "read_flows", "pandas.read_csv", "Times as long")
    row(path.name, f"{len(table):,}", duration(ours), duration(theirs), f"{ours / theirs:.1f}")


def main(sizes):
    beside_pandas()
    header("Rows", "Flows by chapter", "Time", "Times the first", "Peak memory, GB")
    first = None
    for size in sizes:
        with TemporaryDirectory() as folder:
            expected = in_fresh_process(__file__, "generate", folder, size)
            seconds, peak, flows, totals = in_fresh_process(__file__, "roll-up", folder)
        if totals != expected:
            sys.exit(f"The chapters' totals are wrong for {size:,} rows.")
        first = first or seconds
        row(f"{size:,}", f"{flows:,}", duration(seconds), f"{seconds / first:.1f}", f"{peak:.2f}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["generate", folder, size]:
            print(json.dumps(generate(folder, int(size))))
        case ["roll-up", folder]:
            print(json.dumps(roll_up(folder)))
        case sizes:
            main([int(size) for size in sizes] or SIZES)
