"""Prints the calibration table, and fails if a row is out of bounds."""

import argparse
import csv
import json
import sys
import time
from pathlib import Path

import real
from harness import Rate, has_power, rows, subjects

DOCS = Path(__file__).parents[2] / "docs"
HEADER = "| Verdict | Data | Runs | Size, % | Planted | Power, % |"
RULE = "|---|---|--:|--:|---|--:|"
PLACEBO = "**placebo:** "


def size_in_words(row, size):
    if size.withheld == 1:
        return "no p"
    shown = f"{100 * size.share:.1f} ± {100 * size.error:.1f}" + (" †" if row.may_be_low else "")
    return f"{shown}; no p in {size.withheld:.0%}" if size.withheld else shown


def measure(row):
    """The row's line of the table, and whether it passes."""
    size = Rate.of(row.verdicts(0, row.runs))
    passes = size.withheld == 1 if row.withheld else row.bounds[0] <= size.share <= row.bounds[1]
    power = ""
    if row.planted:
        runs = list(row.verdicts(1, row.planted_runs))
        power = f"{100 * Rate.of(runs).share:.0f}"
        power = power if has_power(runs) else f"no power ({power})" + " ‡" * row.size_only
        passes = passes and (row.finds_control() if row.no_power else has_power(runs))
    data = PLACEBO * row.placebo + row.null
    cells = row.verdict, data, str(row.runs), size_in_words(row, size), row.planted or "", power
    return {"line": f"| {' | '.join(cells)} |", "passes": bool(passes)}


def stored_rows(store):
    """The last record of each row."""
    lines = store.read_text().splitlines() if store and store.exists() else []
    return {record["name"]: record for record in map(json.loads, lines)}


def measure_and_store(row, name, store):
    start = time.process_time()
    record = {"name": name, **measure(row), "seconds": round(time.process_time() - start, 1)}
    if store:
        with store.open("a") as file:
            print(json.dumps(record), file=file)
    print(f"{record['seconds']} s{'' if record['passes'] else ', FAILS'}: {name}", file=sys.stderr)
    return record


def publish(lines):
    """The placebos replace the table that ends calibration.md, and the others go in a CSV file."""
    page = DOCS / "calibration.md"
    placebos = [line.replace(PLACEBO, "") for line in lines if PLACEBO in line]
    text = page.read_text("utf-8").partition(HEADER)[0]
    page.write_text(text + "\n".join([HEADER, RULE, *placebos, ""]), "utf-8")
    with (DOCS / "calibration-simulated.csv").open("w", encoding="utf-8", newline="") as file:
        simulated = [line for line in lines if PLACEBO not in line]
        cells = (line[2:-2].split(" | ") for line in [HEADER, *simulated])
        csv.writer(file, lineterminator="\n").writerows(cells)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", help="such as roles; by default all")
    parser.add_argument("-k", default="", help="only the rows whose names contain this text")
    parser.add_argument("--store", type=Path, help="keeps each row, which is then not run again")
    parser.add_argument("--again", action="store_true", help="run the stored rows too")
    parser.add_argument("--stored", action="store_true", help="print the stored rows, run none")
    parser.add_argument("--publish", action="store_true", help="write the rows into the manual")
    options = parser.parse_args(arguments)
    stored = {} if options.again else stored_rows(options.store)

    print(HEADER, RULE, sep="\n")
    lines, failed = [], []
    for subject in options.subjects or subjects():
        print(f"| **{subject.capitalize()}** | | | | | |")
        for row in rows(subject):
            name = f"{subject}: {row.verdict}, {row.null}"
            if options.k not in name:
                continue
            if name not in stored and (options.stored or (row.placebo and not real.available())):
                print(f"Not run: {name}", file=sys.stderr)
                continue
            record = stored.get(name) or measure_and_store(row, name, options.store)
            print(record["line"], flush=True)
            lines.append(record["line"])
            if not record["passes"]:
                failed.append(name)
    if options.publish:
        publish(lines)
    return "\n".join(["Out of bounds:", *failed]) if failed else 0


if __name__ == "__main__":
    sys.exit(main())
