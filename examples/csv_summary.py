import csv
import math
import re
import statistics
from collections import Counter
from typing import Any


def main(
    path: str,
    delimiter: str = ",",
    skip: int = 0,
    skip_first: int | None = None,
    skip_last: int = 0,
) -> dict[str, Any]:
    # utf-8-sig drops the byte-order mark that spreadsheets write.
    with open(path, newline="", encoding="utf-8-sig") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        read = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    rows = [(line, row) for line, row in read if line > skip and any(row)]
    rows = rows[: max(len(rows) - skip_last, 0)]
    if not rows:
        raise ValueError(f"{path} is empty; it needs at least a header row.")
    del rows[1 : 1 + (skip_first or 0)]
    check_table(rows)
    if skip_first is None:
        check_for_units(rows)
    header, *records = [row for _, row in rows]
    columns = [
        {"name": name, **describe([row[at] if at < len(row) else "" for row in records])}
        for at, name in enumerate(header)
    ]
    return {"rows": len(records), "columns": columns}


def check_table(rows: list[tuple[int, list[str]]]) -> None:
    """A wrong delimiter, a title or a total would otherwise spoil every figure."""
    first, header = rows[0]
    if len(header) == 1 and re.search(r"[,;\t|]", header[0]):
        raise ValueError(f'Line {first} is one cell, {header[0]!r}. Set "delimiter", or "skip" it.')
    width = max(at for at, name in enumerate(header, 1) if name)
    for line, row in rows:
        if any(row[width:]):
            raise ValueError(
                f"Line {line} has more cells than the header on line {first} has names. "
                'Set "skip" to the number of lines above the header, or set "delimiter".'
            )
    last, row = rows[-1]
    if last != first and re.fullmatch(r"(grand )?totals?:?", row[0], re.IGNORECASE):
        raise ValueError(f'Line {last} is a total. Set "skip_last" to 1 to leave it out.')


def check_for_units(rows: list[tuple[int, list[str]]]) -> None:
    """A row of units under the header has no number, and has text above a column of numbers."""
    if len(rows) < 3 or any(as_number(cell) is not None for cell in rows[1][1]):
        return
    line, first = rows[1]
    for at, cell in enumerate(first):
        below = [row[at] for _, row in rows[2:] if at < len(row) and row[at]]
        numbers = sum(as_number(other) is not None for other in below)
        if cell and cell not in below and numbers > len(below) / 2:
            raise ValueError(
                f"Line {line} has {cell!r} above numbers, so it may hold units. "
                'Set "skip_first" to 1 to leave it out, or to 0 to count it.'
            )


def describe(cells: list[str]) -> dict[str, Any]:
    filled = [cell for cell in cells if cell]
    empty = len(cells) - len(filled)
    numbers = [number for number in map(as_number, filled) if number is not None]
    if numbers and len(numbers) == len(filled):
        return {
            "empty": empty,
            "min": min(numbers),
            "max": max(numbers),
            "mean": statistics.fmean(numbers),
            "median": statistics.median(numbers),
        }
    counts = Counter(filled)
    summary = {"empty": empty, "distinct": len(counts), "commonest": counts.most_common(3)}
    others = [cell for cell in counts if as_number(cell) is None]
    # These are why a column that holds numbers has no range.
    return {**summary, "not_numbers": others[:3]} if numbers else summary


def as_number(cell: str) -> Any:
    """None if it is not one. A whole number keeps all its digits."""
    try:
        number = int(cell) if cell.lstrip("-").isdigit() else float(cell)
    except ValueError:
        return None
    return number if math.isfinite(number) else None
