"""Prints the table of docs/calibration.md. Arguments choose subjects, as in `table.py roles`."""

import sys

from harness import rows


def percent(rate):
    return f"{100 * rate.share:.1f} ± {100 * rate.error:.1f}"


def phrase(text):
    return text[0].lower() + text[1:]


def main(subjects):
    print("| Verdict | Simulated data | Runs | Size, % | Planted | Power, % |")
    print("|---|---|--:|--:|---|--:|")
    outside = []
    for subject, found in rows().items():
        if subjects and subject not in subjects:
            continue
        print(f"| **{subject.capitalize()}** | | | | | |")
        for row in found:
            size, power = row.rate(False, row.runs), row.rate(True, max(10, row.runs // 5))
            shown = f"{percent(size)} †" if row.may_be_low else percent(size)
            cells = row.verdict, phrase(row.null), row.runs, shown, phrase(row.planted)
            print("|", " | ".join(map(str, cells)), f"| {100 * power.share:.0f} |", flush=True)
            if not row.bounds[0] <= size.share <= row.bounds[1]:
                outside.append(f"{row.verdict} ({row.null})")
    return f"Sizes out of bounds: {'; '.join(outside)}" if outside else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
