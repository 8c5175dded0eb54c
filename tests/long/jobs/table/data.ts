const ORDERS = { "data/orders.csv": "item,price\ntea,3\ntea,4\ncake,5\n" };
const WAL =
  `sqlite3 shop.db "pragma journal_mode=wal; create table t(n); insert into t values (7)"`;

export const DATA = [{
  name: "DuckDB over a CSV file",
  files: ORDERS,
  tool: {
    language: "python",
    source: `import duckdb
def main(): return duckdb.sql("select sum(price) from 'data/orders.csv'").fetchall()[0][0]`,
    permissions: { read: ["data"] },
    dependencies: ["duckdb"],
  },
  expect: /^12$/,
}, {
  name: "SQLite in WAL mode",
  needs: ["sqlite3"],
  prepare: WAL,
  tool: {
    language: "python",
    source: `import sqlite3
def main():
    with sqlite3.connect("shop.db") as db:
        db.execute("insert into t values (8)")
        return db.execute("select sum(n) from t").fetchone()[0]`,
    permissions: { write: ["shop.db"] },
  },
  expect: /^15$/,
}, {
  name: "the sqlite3 shell",
  needs: ["sqlite3"],
  files: ORDERS,
  tool: {
    source: `sqlite3 :memory: ".import --csv data/orders.csv o" "select count(*) from o"`,
    permissions: { read: ["data"] },
  },
  expect: /^3$/,
}, {
  name: "summing a CSV file in Ruby",
  needs: ["ruby"],
  files: ORDERS,
  tool: {
    language: "ruby",
    source: `require "csv"
def main = CSV.read("data/orders.csv", headers: true).sum { |row| row["price"].to_i }`,
    permissions: { read: ["data"] },
  },
  expect: /^12$/,
}, {
  name: "jq over a JSON file",
  needs: ["jq"],
  files: { "package.json": '{"version": "1.10.0"}' },
  tool: { source: "jq -r .version package.json", permissions: { read: ["package.json"] } },
  expect: /1\.10\.0/,
}, {
  name: "searching the repository",
  files: { "src/a.py": "# TODO: tea\n", ".env": "TODO=secret\n" },
  tool: { source: "grep -rn TO[D]O .", permissions: { read: ["."] } },
  expect: /^".\/src\/a.py:1:# TODO: tea"$/,
}, {
  name: "packing a release archive",
  files: ORDERS,
  tool: {
    source: "tar czf dist/data.tgz data && tar tzf dist/data.tgz",
    permissions: { read: ["data"], write: ["dist/"] },
  },
  expect: /data\/orders.csv/,
}, {
  name: "importing the project's own package",
  files: { "src/shop/__init__.py": "from .sums import total", "src/shop/sums.py": "total = sum" },
  tool: {
    language: "python",
    source: "from shop import total\ndef main(): return total([1, 2])",
    permissions: { read: ["src"] },
  },
  expect: /^3$/,
}, {
  name: "importing from the project's virtual environment",
  prepare: `python3 -m venv --without-pip .venv
    echo 'RATE = 19' > "$(echo .venv/lib/*/site-packages)/taxes.py"`,
  tool: {
    language: "python",
    source: "import taxes\ndef main(): return taxes.RATE",
    permissions: { read: ["."] },
  },
  expect: /^19$/,
}];
