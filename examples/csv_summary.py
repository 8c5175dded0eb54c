import csv
import math
import statistics
from collections import Counter
from typing import Any


def main(path: str, delimiter: str = ",") -> dict[str, Any]:
    # utf-8-sig drops the byte-order mark that spreadsheets write.
    with open(path, newline="", encoding="utf-8-sig") as file:
        rows = [row for row in csv.reader(file, delimiter=delimiter) if row]
    if not rows:
        raise ValueError(f"{path} is empty; it needs at least a header row.")
    header, *records = rows
    columns = [
        {
            "name": name,
            **describe([row[at] if at < len(row) else "" for row in records]),
        }
        for at, name in enumerate(header)
    ]
    return {"rows": len(records), "columns": columns}


def describe(cells: list[str]) -> dict[str, Any]:
    filled = [cell.strip() for cell in cells if cell.strip()]
    empty = len(cells) - len(filled)
    numbers = as_numbers(filled)
    if numbers:
        return {
            "empty": empty,
            "min": min(numbers),
            "max": max(numbers),
            "mean": statistics.fmean(numbers),
            "median": statistics.median(numbers),
        }
    counts = Counter(filled)
    return {"empty": empty, "distinct": len(counts), "commonest": counts.most_common(3)}


def as_numbers(cells: list[str]) -> list[float]:
    """Every cell as a number, or none of them. Whole numbers keep all their digits."""
    try:
        numbers = [int(c) if c.lstrip("-").isdigit() else float(c) for c in cells]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
