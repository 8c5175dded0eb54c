const WRITES = [{ text: "a" }, { text: "b" }, { text: "c" }];
const writing = (source) => ({ source, calls: WRITES });

/** Programs that need only the standard library. */
export const LANGUAGE = {
  "a global counter": `n = 0
def main(args):
    global n
    n += 1
    return n`,
  "a mutable default and a cache": `import functools
@functools.cache
def seen(): return []
def add(into=[]): into.append(1); return into
def main(args):
    seen().append(1)
    return [seen(), add()]`,
  "a changed environment and working directory": `import os
def main(args):
    before = [os.environ.get("MINE"), os.listdir()]
    os.environ["MINE"] = "set"
    os.chdir("/")
    return before`,
  "a changed decimal context": `import decimal
def main(args):
    text = str(decimal.Decimal(1) / 3)
    decimal.getcontext().prec = 3
    return text`,
  "a time zone that is set before its use": `import os
os.environ["TZ"] = "Asia/Tokyo"
import datetime, time
time.tzset()
def main(args): return datetime.datetime.fromtimestamp(0).hour`,
  "a seeded generator": `import random
random.seed(7)
def main(args): return [random.random(), random.Random(1).random()]`,
  "large integers and unusual text": `def main(args): return [3 ** 200, 0.1 + 0.2, "é\\0😀"]`,
  "dataclasses, enums and match": `import dataclasses, enum
Colour = enum.Enum("Colour", "RED BLUE")
@dataclasses.dataclass(slots=True)
class Point:
    x: int
def main(args):
    match Point(1):
        case Point(x=1): return [repr(Point(2)), Colour.BLUE.name]`,
  "exception groups": `def main(args):
    try: raise ExceptionGroup("all", [KeyError(1), ValueError(2)])
    except* KeyError as keys: found = len(keys.exceptions)
    except* ValueError: pass
    return found`,
  "pickle and copy of its own class": `import copy, pickle
class Box:
    def __init__(self): self.items = [1]
def main(args): return copy.deepcopy(pickle.loads(pickle.dumps(Box()))).items`,
  "printed lines": { source: `print("loading")\ndef main(args): print("working")`, logs: true },
  "an error after some work": {
    source: `def main(args):
    file = open("out", "a")
    file.write("before")
    return 1 / args["n"]`,
    calls: [{ n: 1 }, { n: 0 }, { n: 2 }],
    fails: true,
  },
  "a signal that it sends itself": `import os, signal
def main(args):
    heard = []
    signal.signal(signal.SIGTERM, lambda number, _: heard.append(number))
    os.kill(os.getpid(), signal.SIGTERM)
    return heard`,
  "a fork and its exit status": `import os, sys
def main(args):
    if not (pid := os.fork()): sys.exit(3)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])`,
  "a pipeline of programs": `import subprocess
def main(args): return subprocess.getoutput("printf 'b\\\\na' | sort")`,
  "a thread pool": `from concurrent.futures import ThreadPoolExecutor
def main(args):
    with ThreadPoolExecutor(2) as pool: return list(pool.map(abs, [-1, -2]))`,
  "a process pool": `from concurrent.futures import ProcessPoolExecutor
def square(n): return n * n
def main(args):
    with ProcessPoolExecutor(1) as pool: return list(pool.map(square, [2, 3]))`,
  "a task group": `import asyncio
async def main(args):
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(asyncio.sleep(0, n)) for n in range(3)]
    return [task.result() for task in tasks]`,
  "glob, csv and tomllib": {
    source: `import csv, glob, tomllib
def main(args):
    return [sorted(glob.glob("*.*")), list(csv.reader(open("a.csv"))), tomllib.load(open("b.toml", "rb"))]`,
    files: { "a.csv": 'x,"y,z"\n', "b.toml": "n = 1" },
  },
};

/** Programs that leave something for Python's exit to finish. */
export const EXIT = {
  "a module-level shelf with writeback": `import dbm.dumb, shelve
db = shelve.Shelf(dbm.dumb.open("db"), writeback=True)
def main(args):
    db.setdefault("seen", []).append(1)
    return db["seen"]`,
  "a file that is never closed": writing(`log = open("log", "a")
def main(args): log.write(args["text"])`),
  "a csv writer": writing(`import csv
rows = csv.writer(open("rows", "a"))
def main(args): rows.writerow([args["text"], 1])`),
  "a zip file that is never closed": writing(`import zipfile
archive = zipfile.ZipFile("a.zip", "a")
def main(args): archive.writestr(zipfile.ZipInfo(args["text"]), "content")`),
  "objects with __del__, in order": `class Note:
    def __init__(self, text): self.text = text
    def __del__(self, open=open):
        with open("log", "a") as log: log.write(self.text)
first, second = Note("1"), Note("2")
def main(args): pass`,
  "a generator with a finally block": `def lines(open=open):
    try: yield 1
    finally:
        with open("log", "a") as log: log.write("closed")
running = lines()
def main(args): return next(running)`,
  "exit handlers and weakref.finalize": `import atexit, weakref
def note(text):
    with open("log", "a") as log: log.write(text)
def main(args):
    atexit.register(note, "1")
    weakref.finalize(note, note, "2")
    atexit.register(note, "3")`,
  "temporary files in the project": `import tempfile
folder = tempfile.TemporaryDirectory(dir=".")
file = tempfile.NamedTemporaryFile(dir=".")
def main(args): pass`,
  "a buffered log": writing(`import logging, logging.handlers
logging.getLogger().addHandler(logging.handlers.MemoryHandler(9, target=logging.FileHandler("log")))
def main(args): logging.warning(args["text"])`),
  "SQLite in WAL mode": `import sqlite3, typing
db = sqlite3.connect("db", isolation_level=None)
class Row:
    def __init__(self): pass
MaybeRow = typing.Optional[Row]
def main(args):
    db.execute("pragma journal_mode = wal")
    db.execute("create table if not exists t (n)")
    db.execute("insert into t values (1)")
    return db.execute("select count(*) from t").fetchone()`,
  "a thread that is not joined": `import pathlib, threading, time
def later():
    time.sleep(0.1)
    with open("log", "a") as log: log.write("late")
def main(args): threading.Thread(target=later).start()`,
  "work that is left in an executor": `import concurrent.futures, time
pool = concurrent.futures.ThreadPoolExecutor(1)
def later(text):
    time.sleep(0.03)
    with open("log", "a") as log: log.write(text)
def main(args):
    for text in "abc": pool.submit(later, text)`,
  "a task that cleans up when it is cancelled": `import asyncio
async def watch():
    try: await asyncio.sleep(60)
    finally:
        with open("log", "a") as log: log.write("stopped")
async def main(args):
    global task
    task = asyncio.create_task(watch())
    await asyncio.sleep(0)`,
  "a file of C's": `import ctypes
libc = ctypes.CDLL(None)
libc.fopen.restype = ctypes.c_void_p
def main(args): libc.fputs(b"text", ctypes.c_void_p(libc.fopen(b"log", b"a")))`,
};

export const PYTHON_3_15 = {
  // Older Pythons may use Berkeley DB, which writes a unique id into each file.
  "a shelf in the default format": `import shelve
db = shelve.open("db", writeback=True)
def main(args):
    db.setdefault("seen", []).append(1)
    return db["seen"]`,
  "frozendict and sentinel": `MISSING = sentinel("MISSING")
def main(args): return [frozendict(a=1) | {"b": 2}, repr(args.get("x", MISSING))]`,
  "unpacking in comprehensions":
    `def main(args): return [[*x for x in [[1], [2]]], {**d for d in [{"a": 1}]}]`,
  "a lazy import that is never used": `lazy import no_such_module
lazy from fractions import Fraction
def main(args): return str(Fraction(2, 4))`,
  "template strings and type parameters": `type Pair[T] = tuple[T, T]
def main(args): return [t"n is {1 + 1}".values, Pair.__name__]`,
  "zstd, math.integer and array_hook": `import json, math.integer
from compression import zstd
def main(args):
    return [len(zstd.decompress(zstd.compress(b"ab"))), math.integer.isqrt(17), repr(json.loads("[1]", array_hook=tuple))]`,
};
