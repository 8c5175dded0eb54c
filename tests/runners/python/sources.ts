/** The tools of the shared suite. Each comment is what the suite expects in every language. */
export const sources = {
  /** Waits, then returns `n` squared. */
  awaits: `from __future__ import annotations
import asyncio
async def main(args: Unknown):
    await asyncio.sleep(0.001)
    return args["n"] ** 2
`,
  /** Logs "ran" and returns 1. Ends with the language's way of running a file by itself. */
  runsOnce: `def main(args):
    print("ran")
    return 1
if __name__ == "__main__":
    main({})
`,
  /** `main` returns 1 and `other` 2. */
  twoEntries: `def main(args): return 1
def other(args): return 2
`,
  /** The fault is on line 2. */
  badSyntax: `def main(args):
    return 1 +* 2
`,
  /** Returns the text of note.txt, by that relative path. */
  readsNote: `def main(args): return open("note.txt").read()`,
  /** Returns `n` doubled, by a function from another file. */
  importsLocal: {
    source: `from maths import double
def main(args): return double(args["n"])`,
    path: "tools/tool.py",
    files: { "tools/maths.py": "def double(n): return 2 * n" },
  },
  /** Returns `{read: all of stdin}`. */
  readsStdin: `def main(args): return {"read": sys.stdin.read()}`,
  /** Reports these two steps and returns 1. */
  reportsProgress: `from toolkiln import progress
def main(args):
    progress(1)
    progress(2, 4, 'half "way"')
    return 1
`,
  /** Passes its arguments to the tool "other", and returns that result. */
  callsOther: `from toolkiln import call
def main(args): return call("other", args)`,

  /** Returns its arguments. */
  echoes: `def main(args): return args`,
  /** Returns `text`, taken in the language's most direct way. */
  returnsText: {
    source: `def main(text): return text`,
    schema: { type: "object", properties: { text: { type: "string" } } },
  },
  /** Returns the factorial of `n`. */
  factorial: `import math
def main(args): return math.factorial(args["n"])`,
  returnsNothing: `def main(args): pass`,
  /** Logs the line "printed", then writes "raw" straight to the descriptor. Returns 1. */
  prints: `import os
def main(args):
    print("printed")
    os.write(1, b"raw")
    return 1
`,
  /** Logs the bytes a, 0xff, b. */
  printsBadByte: String.raw`def main(args): sys.stdout.buffer.write(b"a\xffb")`,
  /** Returns `{rows: [0, {bad: VALUE}]}` by `kind`; for "key", a lone surrogate in place of `bad`. */
  returnsBad: String.raw`def main(args):
    row = {}
    values = dict(nan=float("nan"), infinity=float("inf"), cycle=row, surrogate="\ud800", fine=1)
    row["\ud800" if args["kind"] == "key" else "bad"] = values.get(args["kind"])
    return {"rows": [0, row]}
`,

  /** Logs "before", then fails on line 3 with words that include "missing". */
  throws: `def main(args):
    print("before")
    return args["missing"]
`,
  // From here to `forks`, each returns 1 at once if `fine` is set.
  exits: `def main(args): return 1 if args.get("fine") else sys.exit(0)`,
  /** By SIGKILL. */
  killsItself: `import os
def main(args): return 1 if args.get("fine") else os.kill(os.getpid(), 9)`,
  /** Reports progress, then loops. */
  spins: `from toolkiln import progress
def main(args):
    if args.get("fine"): return 1
    progress(1)
    while True: pass
`,
  recurses: `def main(args): return 1 if args.get("fine") else main(args)`,
  /** Fills 600 MB at most, then waits 20 s. */
  hoards: `import time
def main(args):
    if args.get("fine"): return 1
    hoard = [b"x" * 10_000_000 for _ in range(60)]
    time.sleep(20)
`,
  /** Logs 300 MB. */
  floods: `def main(args):
    if args.get("fine"): return 1
    for _ in range(300): print("x" * 1_000_000)
`,
  /** Starts 150 processes that sleep, then waits 20 s. */
  forks: `import subprocess, time
def main(args):
    if args.get("fine"): return 1
    children = [subprocess.Popen(["sleep", "20"]) for _ in range(150)]
    time.sleep(20)
`,

  /** Counts calls in a module variable, and tells whether it had set a global and left a file. */
  remembers: `import builtins, os, tempfile
count = 0
def main(args):
    global count
    count += 1
    path = os.path.join(tempfile.gettempdir(), "left")
    seen = {"count": count, "global": hasattr(builtins, "left"), "file": os.path.exists(path)}
    builtins.left = True
    open(path, "w").close()
    return seen
`,
  /** Tells whether a built-in was patched, then patches it. */
  patches: `def main(args):
    patched = json.dumps(1) != "1"
    json.dumps = lambda *_, **__: "patched"
    return {"patched": patched}
`,
  /** With `leave`, leaves a timer that logs after 300 ms. Without, waits 150 ms. Returns 1. */
  leavesTimer: `import threading, time
def main(args):
    if args["leave"]: threading.Timer(0.3, print, ["late"]).start()
    else: time.sleep(0.15)
    return 1
`,
  /** Starts `sleep 60`, which inherits the output, and returns its process id. */
  leavesChild: `import subprocess
def main(args): return subprocess.Popen(["sleep", "60"]).pid`,
  /** Returns a random number of at least 30 bits. */
  draws: `import random
def main(args): return random.random()`,
};
