const SETTINGS = { "client.py": `import os\nURL = os.environ.get("API_URL", "production")` };
const uses = (library, rest = {}) => ({
  source: "import library\ndef main(args): return library.use(args)",
  site: { "library.py": library },
  ...rest,
});

/** Programs with `site`, the files of their installed packages. */
export const IMPORTS = {
  "a setting that main makes before an import": {
    source: `import os
def main(args):
    if args: os.environ["API_URL"] = args["url"]
    import client
    return client.URL`,
    site: SETTINGS,
    calls: [{ url: "staging" }, {}, { url: "staging" }],
  },
  "a setting that a function makes before an import": {
    source: `import os
def configure(): os.environ.update(API_URL="staging")
configure()
import client
def main(args): return client.URL`,
    site: SETTINGS,
  },
  "a package that only exec imports": {
    source: `def main(args):\n    exec("imp" + "ort client", found := {})\n    return [*found]`,
    site: SETTINGS,
  },
  "a .pth file that adds a folder and runs a line": {
    source: "import os, inner\ndef main(args): return [inner.N, os.environ['HOOKED']]",
    site: { "more/inner.py": "N = 1", "a.pth": "more\nimport os; os.environ['HOOKED'] = '1'" },
  },
  "a .pth file that writes": {
    source: "def main(args): pass",
    site: { "a.pth": "import os; f = open('log', 'a'); f.write('start'); f.close()" },
  },
  "a library that reads a file which changes": uses(
    `N = int(open("n").read())
def use(args):
    open("n", "w").write(str(N + 1))
    return N`,
    { files: { n: "1" } },
  ),
  "a library that looks for a file which appears": uses(`import os
FOUND = os.path.exists("settings")
def use(args):
    open("settings", "w").close()
    return FOUND`),
  "a library that prints": uses(`print("banner")\ndef use(args): pass`, { logs: true }),
  "a library that writes": uses(`with open("log", "a") as log: log.write("x")\ndef use(args): 1`),
  "a library that keeps a file open": uses(`file = open(__file__, "rb", buffering=0)
def use(args): return file.read(4).decode()`),
  "a library with a temporary folder": uses(`import os, tempfile
FOLDER = tempfile.mkdtemp()
def use(args):
    open(FOLDER + "/a", "x").close()
    return os.listdir(FOLDER)`),
  "a library that seeds the global generator": uses(`import random
random.seed(1)
def use(args): return random.random()`),
  "a library with a seeded generator": uses(`import random
generator = random.Random(1)
def use(args): return generator.random()`),
  "a library with a thread": uses(`from concurrent.futures import ThreadPoolExecutor
pool = ThreadPoolExecutor(1)
pool.submit(int).result()
def use(args): return pool.submit(int, "7").result()`),
  "a library that writes its batch as it ends": uses(`import atexit
class Batch(list):
    def __del__(self, open=open):
        with open("log", "a") as log: log.write(str(self))
batch = Batch()
atexit.register(batch.append, "end")
def use(args): batch.append(1)`),
};

export const IMPORTS_3_15 = {
  "a lazy import of a library that reads a setting": {
    source: `import os
lazy import client
def main(args):
    os.environ["API_URL"] = "staging"
    return client.URL`,
    site: SETTINGS,
  },
  "a .start file": {
    source: "import os\ndef main(args): return os.environ['STARTED']",
    site: { "a.start": "hook:run", "hook.py": "import os\ndef run(): os.environ['STARTED'] = '1'" },
  },
};

/** Programs that use the real packages of .ci/requirements.txt. */
export const PACKAGES = {
  "load_dotenv before a library that reads the setting": {
    source: `from dotenv import find_dotenv, load_dotenv
load_dotenv(find_dotenv(usecwd=True))
import numpy
def main(args): return numpy._core.multiarray._get_madvise_hugepage()`,
    files: { ".env": "NUMPY_MADVISE_HUGEPAGE=0" },
  },
  "numpy, which reads a setting as it is imported": {
    source: `import os
def main(args):
    os.environ["NUMPY_MADVISE_HUGEPAGE"] = args["on"]
    import numpy
    return numpy._core.multiarray._get_madvise_hugepage()`,
    calls: [{ on: "0" }, { on: "1" }, { on: "0" }],
  },
  "numpy's seeds, options and mapped files": `import numpy as np
mapped = np.memmap("cells", mode="w+", shape=3)
def main(args):
    mapped[:] = 7
    shown = str(np.ones(1) / 3)
    np.set_printoptions(precision=1)
    np.random.seed(1)
    return [shown, np.random.random()]`,
  "requests' defaults": `import requests
def main(args):
    retries = requests.adapters.DEFAULT_RETRIES
    requests.adapters.DEFAULT_RETRIES = 5
    return [retries, requests.Request("GET", "http://a.test", params={"é": 1}).prepare().url]`,
  "pydantic's models": `from pydantic import BaseModel
class Item(BaseModel):
    parts: list["Item"] = []
    n: int
def main(args): return Item(n="1", parts=[{"n": 2}]).model_dump()`,
};
