import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any


def main(
    database: str,
    sql: str,
    parameters: tuple[Any, ...] = (),
    limit: int = 100,
) -> dict[str, Any]:
    address = f"{Path(database).absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as connection:
        cursor = connection.execute(sql, parameters)
        rows = cursor.fetchmany(limit + 1)
        columns = [column[0] for column in cursor.description or []]
    return {
        "columns": columns,
        "rows": [[printable(cell) for cell in row] for row in rows[:limit]],
        "more": len(rows) > limit,
    }


def printable(cell: object) -> object:
    return f"<{len(cell)} bytes>" if isinstance(cell, bytes) else cell
