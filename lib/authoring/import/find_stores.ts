import { join } from "node:path";

export const DANGERZONE_FILE = "dangerzone.tools.json";
export const DIY_FOLDER = "functions";

/** Many projects have a `functions` folder for other ends, so only a few small files are read. */
const MOST_FILES = 20;
const MOST_BYTES = 1_000_000;

/** The stores of dangerzone-mcp and diy-tools-mcp in a project, as absolute paths. */
export function findOlderStores(root: string): string[] {
  const [file, folder] = [join(root, DANGERZONE_FILE), join(root, DIY_FOLDER)];
  return [
    ...(holds(() => Deno.lstatSync(file).isFile) ? [file] : []),
    ...(holds(() => Deno.lstatSync(folder).isDirectory && hasDiyTool(folder)) ? [folder] : []),
  ];
}

/** Whether a JSON value is one of diy-tools-mcp's tools, and not a `package.json` or the like. */
export function isDiyTool(value: unknown): boolean {
  return typeof value === "object" && value !== null && "name" in value && "language" in value &&
    ("code" in value || "codePath" in value);
}

function hasDiyTool(folder: string): boolean {
  return [...Deno.readDirSync(folder)]
    .filter(({ isFile, name }) => isFile && name.endsWith(".json"))
    .slice(0, MOST_FILES)
    .map(({ name }) => join(folder, name))
    .some((path) =>
      holds(() =>
        Deno.statSync(path).size <= MOST_BYTES &&
        isDiyTool(JSON.parse(new TextDecoder().decode(Deno.readFileSync(path))))
      )
    );
}

function holds(test: () => boolean): boolean {
  try {
    return test();
  } catch {
    return false;
  }
}
