import { execFileSync } from "node:child_process";
import { compareWithFresh } from "../../runners/differential/compare.ts";
import { lacksLanguage, skipsUnless, TEST_PYTHON } from "../../support/runtimes.ts";
import { scratch } from "../../support/scratch.ts";
import * as libraries from "./python_library_programs.ts";
import * as programs from "./python_programs.ts";

const python = TEST_PYTHON ?? "python3";

const reference = {
  command: [python, "-B"],
  file: "tool.py",
  script: (source) =>
    `import os, site
if "SITE" in os.environ: site.addsitedir(os.environ["SITE"])
${source}
if __name__ == "__main__":
    import inspect, json, sys
    result = main(json.loads(sys.argv[1]))
    if inspect.iscoroutine(result): result = __import__("asyncio").run(result)
    with open(os.environ["RESULT_FILE"], "w") as out: json.dump(result, out)`,
};

const holds = (condition) =>
  !lacksLanguage("python") &&
  execFileSync(python, ["-c", `import importlib.util as u, sys; print(${condition})`])
    .includes("True");

const isLatest = holds("sys.version_info >= (3, 15)");
const hasPackages = holds("all(map(u.find_spec, ['dotenv', 'numpy', 'pydantic', 'requests']))");
// Only the default Python is expected to have the packages.
const lacksPackages = TEST_PYTHON ? !hasPackages : skipsUnless(hasPackages, ".ci/requirements.txt");

const sites = scratch();
addEventListener("unload", () => sites[Symbol.dispose]());

function compare(table, { ignore = false } = {}) {
  const rows = Object.entries(table).map(([title, row]) => {
    const { site, ...program } = typeof row === "string" ? { source: row } : row;
    const packages = site && `${sites.project}/${title}`;
    for (const [path, text] of Object.entries(site ?? {})) sites.write(`${title}/${path}`, text);
    const options = { chosen: TEST_PYTHON, packages };
    return [title, { ...program, ignore, options, freshEnv: site && { SITE: packages } }];
  });
  compareWithFresh("python", reference, Object.fromEntries(rows));
}

compare({ ...programs.LANGUAGE, ...programs.EXIT, ...libraries.IMPORTS });
compare({ ...programs.PYTHON_3_15, ...libraries.IMPORTS_3_15 }, { ignore: !isLatest });
compare(libraries.PACKAGES, { ignore: lacksPackages });
