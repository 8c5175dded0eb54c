import { posix } from "node:path";
import { shellJoin } from "../../lib/text/shell_join.ts";
import { type File, functionsOf, selfCalls } from "./files.ts";
import { sourcedBy } from "./sourced.ts";

/** A file as the shim runs it. Its lines keep their numbers. */
export interface Linked extends File {
  /** Its BASH_SOURCE. */
  location: string;
  code: string;
}

export interface Linkage {
  /** The tool's own file first. Its code ends by calling the entry point, if that has not run. */
  files: Linked[];
  /** What a tool that is kept alive runs for each later call, if not its whole file. */
  again?: string;
  /** It may set an EXIT trap, so its call is over only when its subshell is. */
  mayTrap: boolean;
  /** It may call another tool. */
  mayCall: boolean;
}

type Edit = [from: number, to: number, text: string];

const HANDS_OVER = /\b(export|declare|typeset) +-\w*f|\bset +-\w*a|allexport/;

/** Points each `source` at the captured copy, and sees that the entry point runs once. */
export function link(files: File[], entryPoint: string, scratch: string): Linkage {
  const locations = new Map(files.map(({ path }, index) => [
    path,
    index === 0 ? `./${path}` : `${scratch}/.${index}.${posix.basename(path)}`,
  ]));
  const isScript = !functionsOf(files).includes(entryPoint);
  const entry = shellJoin([entryPoint]);

  let unseen = files.flatMap(({ outline }) => outline.commands)
    .filter(({ node }) => /^(source|\.|eval)$/.test(node.name?.value ?? "")).length;
  // A function that is handed to another shell cannot lean on the shim.
  const exports = files.some(({ text }) => HANDS_OVER.test(text));
  const linked = files.map((file) => {
    const edits = isScript ? [] : entryEdits(file, entryPoint);
    for (const edit of exports ? [] : exitEdits(file)) edits.push(edit);
    for (const { word, paths } of sourcedBy(file.outline, { ...file, entryPath: files[0].path })) {
      const path = paths.find((path) => path !== files[0].path && locations.has(path));
      if (!path) continue;
      edits.push([word.pos, word.end, shellJoin([locations.get(path)!])]);
      unseen--;
    }
    return { ...file, location: locations.get(file.path)!, code: edited(file.text, edits) };
  });
  const mayUse = (word: RegExp): boolean => unseen > 0 || files.some(({ text }) => word.test(text));
  const linkage = { files: linked, mayTrap: mayUse(/\btrap\b/), mayCall: mayUse(/\bcall\b/) };
  if (isScript) return linkage;

  const again = `${entry} "$ARGS"`;
  // A call in a subshell, as in `main "$@" | sort`, cannot leave its mark.
  const unmarked = selfCalls(files[0], entryPoint).some(({ forked }) => forked);
  if (!unmarked) linked[0].code += `\n\n[[ \${__kiln_entered-} ]] || ${again}`;
  return { ...linkage, again: unmarked ? undefined : again };
}

function entryEdits(file: File, entryPoint: string): Edit[] {
  const edits: Edit[] = [];
  for (const { name, body } of file.outline.functions) {
    if (name.value !== entryPoint) continue;
    const mark = "__kiln_entered=1;";
    if (body.type === "BraceGroup") edits.push([body.pos + 1, body.pos + 1, ` ${mark}`]);
    else {
      const { pos, end } = body.type === "Redirected" ? body.command : body;
      edits.push([pos, pos, `{ ${mark} `], [end, end, "; }"]);
    }
  }
  for (const { node: { name, args } } of selfCalls(file, entryPoint)) {
    const call = shellJoin([entryPoint]) + (args.length === 0 ? ' "$ARGS"' : "");
    edits.push([name!.pos, name!.end, call]);
  }
  return edits;
}

/** `exit 1` sets off no ERR trap, so it notes its line itself. */
function exitEdits({ outline }: File): Edit[] {
  return outline.commands
    .filter(({ node }) => node.name?.text === "exit" && node.args.length > 0)
    .map(({ node: { name } }) => [name!.pos, name!.end, "__kiln_exit"]);
}

function edited(text: string, edits: Edit[]): string {
  let code = "";
  let done = 0;
  for (const [from, to, replacement] of edits.sort(([a], [b]) => a - b)) {
    // It lies within a word that was replaced whole.
    if (from < done) continue;
    const lineEnds = text.slice(from, to).split("\n").length - 1;
    code += text.slice(done, from) + replacement + "\\\n".repeat(lineEnds);
    done = to;
  }
  return code + text.slice(done);
}
