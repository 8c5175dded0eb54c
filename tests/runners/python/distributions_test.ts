import assert from "node:assert/strict";
import { findProgram } from "../../../lib/sandbox/programs.ts";
import { skipsUnless } from "../../support/runtimes.ts";
import { once, test } from "./python.ts";

/** Each of these loads a library or data that the distribution keeps in a place of its own. */
const SOURCE =
  `import ctypes, datetime, hashlib, lzma, multiprocessing, sqlite3, ssl, subprocess, zoneinfo
def double(n): return n * 2
def main(args):
    ssl.create_default_context()
    with multiprocessing.Pool(1) as pool: doubled = pool.map(double, [2])
    return [
        sys.prefix,
        sqlite3.connect(":memory:").execute("select 1").fetchone()[0],
        datetime.datetime.fromtimestamp(0, zoneinfo.ZoneInfo("Asia/Tokyo")).hour,
        subprocess.check_output([sys.executable, "-c", "print(3, end='')"], text=True),
        doubled,
    ]`;

async function assertWorks(prefix) {
  const outcome = await once(SOURCE, { chosen: `${prefix}/bin/python3` });
  assert.deepEqual(outcome.result ?? outcome, [Deno.realPathSync(prefix), 1, 9, "3", [4]]);
}

const conda = Deno.env.get("TOOLKILN_TEST_CONDA");
test(
  "a conda environment works in the sandbox",
  () => assertWorks(conda),
  skipsUnless(conda, "a conda environment with Python in TOOLKILN_TEST_CONDA"),
);

// pyenv compiles each version, so CI does not install it.
const pyenv = findProgram("pyenv", Deno.env.get("PATH") ?? "");
const prefix = pyenv &&
  new TextDecoder().decode(new Deno.Command(pyenv, { args: ["prefix"] }).outputSync().stdout)
    .trim();
test(
  "a pyenv version works in the sandbox",
  () => assertWorks(prefix),
  !prefix?.includes("/versions/") || prefix.includes(":"),
);
