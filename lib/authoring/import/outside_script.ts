import { basename, dirname, extname, join } from "node:path";
import type { Language } from "../../../runners/mod.ts";
import type { Runtimes } from "../../calls/runtimes.ts";
import { attempt, Failure } from "../../errors/failure.ts";
import { realPathOf } from "../../files/real_path.ts";
import { isFolder } from "../../files/stat.ts";
import { digestOf } from "../../json/digest.ts";
import { isCredentialPath } from "../../sandbox/scopes/names.ts";
import { captureSource } from "../source/capture.ts";
import { withSurroundings } from "../source/needs/beside.ts";
import { checkSourcePath } from "../source/path.ts";
import { collectFiles, COPIES, copyFiles, listFiles } from "./copies.ts";

export interface TakenScript {
  /** The packages that the script, or a manifest beside it, declares. */
  dependencies?: string[];
  /** Where its copy lies in the project. A script that uses no file beside it gets no copy. */
  sourcePath?: string;
}

/** Copies a script from outside the project, with the modules and data beside it that it uses. */
export async function takeScript(
  file: string,
  { language, root, runtimes }: {
    language: Language;
    root: string;
    runtimes: Pick<Runtimes, "interpreter">;
  },
): Promise<TakenScript> {
  const real = realPathOf(file);
  const [origin, path] = [dirname(real), basename(real)];
  // Nothing is gathered from a system or private folder.
  if (attempt(() => checkSourcePath({ root: origin }, path, language)) instanceof Failure) {
    return {};
  }
  const interpreter = await runtimes.interpreter(language);
  const capture = { path, language, interpreter, mayRead: () => true };
  const captured = await captureSource({ root: origin }, capture);
  const entry = { name: path, description: "", language, ...captured };
  const { dependencies, permissions } = await withSurroundings(entry, { root: origin, runtimes });
  const data = (permissions?.read ?? []).values()
    .flatMap((name) => isFolder(join(origin, name)) ? listFiles(origin, `${name}/`) : [name])
    .filter((name) => !isCredentialPath(join(origin, name)));
  const beside = new Set([...Object.keys(captured.files ?? {}), ...collectFiles(data)]);
  if (beside.size === 0) return { dependencies };
  // The digest keeps apart two scripts of one name.
  const folder = `${COPIES}/${basename(path, extname(path))}-${digestOf(real).slice(0, 8)}`;
  copyFiles([path, ...beside], origin, join(root, folder));
  return { dependencies, sourcePath: `${folder}/${path}` };
}
