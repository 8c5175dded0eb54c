import { install } from "../../../lib/packages/mod.ts";
import { javascript } from "../../../runners/javascript/runner.ts";
import { compareWithFresh } from "../../runners/differential/compare.ts";
import { LIBRARIES, libraryPrograms } from "./javascript_library_programs.ts";

/** Node runs this first, to put the program's own files and its packages beside the script. */
const LAY_OUT = `import fs from "node:fs";
  const folder = process.argv[1].replace(/[^/]+$/, "");
  const { local = {}, packages } = JSON.parse(process.env.LAYOUT);
  for (const name in local) fs.writeFileSync(folder + name, local[name]);
  fs.rmSync(folder + "node_modules", { force: true });
  if (packages) fs.symlinkSync(packages + "/node_modules", folder + "node_modules");`;

const CALL_MAIN = `
;Promise.resolve(main(JSON.parse(process.argv[2]))).then((result) => process.getBuiltinModule("fs")
  .writeFileSync(process.env.RESULT_FILE, JSON.stringify(result ?? null)));`;

async function installLibraries() {
  const state = Deno.makeTempDirSync();
  addEventListener("unload", () => Deno.removeSync(state, { recursive: true }));
  const interpreter = await javascript.locate({});
  return (await install({ registry: "npm", specs: LIBRARIES, interpreter, state })).folder;
}

/** Compares `programs`, and those that use libraries, with Node. `local` holds a program's other files. */
export function compareWithNode(language, file, programs) {
  let installed;
  const rows = Object.entries({ ...programs, ...libraryPrograms }).map(([title, row]) => [
    title,
    async () => {
      const { local, ...program } = row.source ? row : { source: row };
      const packages = title in libraryPrograms
        ? await (installed ??= installLibraries())
        : undefined;
      const options = {
        path: file,
        files: local ?? {},
        packages,
        dependencies: packages ? LIBRARIES : [],
      };
      return { ...program, options, freshEnv: { LAYOUT: JSON.stringify({ local, packages }) } };
    },
  ]);
  const command = ["node", "--import", `data:text/javascript,${encodeURIComponent(LAY_OUT)}`];
  compareWithFresh(
    language,
    { command, file, script: (source) => source + CALL_MAIN },
    Object.fromEntries(rows),
  );
}
