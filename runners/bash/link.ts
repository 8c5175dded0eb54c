import { shellJoin } from "../../lib/text/shell_join.ts";
import type { Program } from "../runner.ts";
import { callsOfEntry, functionNames, type ScriptFile } from "./inspect/files.ts";
import { outlineScript } from "./inspect/outline.ts";
import { findSourced } from "./inspect/sourced_files.ts";

/** A file as Bash runs it. Its lines keep their numbers. */
export interface LinkedFile extends ScriptFile {
  /** Its BASH_SOURCE. */
  location: string;
  code: string;
}

type Edit = [from: number, to: number, text: string];

/** The tool's own file opens with this. */
export const WAIT_FOR_CALL = 'source "$2"; __kiln_begin; ';
const MARK_ENTERED = "{ builtin printf . >&193 || :; } 2>/dev/null;";
/** A here-string would add a line end to the input. */
const SET_COMMAND_INPUT = 'eval "set -- $__kiln_words"; [[ -z $__kiln_input ]] || ' +
  '{ printf %b "$__kiln_input" >"$TMPDIR/.stdin"; exec <"$TMPDIR/.stdin"; }';
const TRACE_FAILURES = `set -E; trap '{ __kiln_note "$?" "$LINENO" "$BASH_COMMAND"; } 2>&-' ERR`;

/**
 * Rewrites a tool's files to run from `folder`. Each `source` is pointed at the captured copy, and
 * the tool's own file, which comes first, waits for a call and runs the entry point once.
 */
export function link(files: ScriptFile[], program: Program, folder: string): LinkedFile[] {
  const entryPath = files[0].path;
  const captured = new Set(files.slice(1).map(({ path }) => path));
  const isCommand = program.callStyle === "command";
  const hasEntry = !isCommand && functionNames(files).includes(program.entryPoint);
  const [own, ...others] = files.map((file) => {
    const edits = hasEntry ? entryEdits(file, program.entryPoint) : [];
    for (const { word, paths } of findSourced(file.outline, { ...file, entryPath })) {
      const path = paths.find((path) => captured.has(path));
      if (path) edits.push([word.pos, word.end, shellJoin([`${folder}/${path}`])]);
    }
    const location = `${file.path === entryPath ? "." : folder}/${file.path}`;
    return { ...file, location, code: applyEdits(file.text, edits) };
  });

  // `set -E` would make a script's own ERR trap fire once for each enclosing function.
  const tracing = files.some(({ outline }) => outline.trapsErrors) ? "" : `${TRACE_FAILURES}; `;
  const parameters = isCommand ? SET_COMMAND_INPUT : 'set -e -- "$ARGS"';
  const opening = `${WAIT_FOR_CALL}${parameters}; ${tracing}`;
  const needsCall = hasEntry && !mayCallEntryLater(own, program.entryPoint);
  const entryCall = needsCall ? `${shellJoin([program.entryPoint])} "$ARGS"` : "";
  const wait = hasEntry && runsEntryInBackground(files, program.entryPoint) ? "builtin wait; " : "";
  const body = entryCall ? `${own.code}\n\n${unlessEntered(entryCall, wait)}` : own.code;
  // An EXIT trap could see one more command, and a `>(command)` may still be at work.
  const endsWithFile = files.every(({ outline }) =>
    !outline.feedsProcess && outline.commands.every(({ node }) => node.name?.value !== "trap")
  );
  const closing = endsWithFile ? "\n\n{ __kiln_finish $? && :; } 2>/dev/null" : "";
  const code = opening + (program.keepAlive ? callLoop(body, entryCall) : body + closing);
  return [{ ...own, code }, ...others];
}

/** Tells whether the script starts a job that leads to the entry point, which is then its work. */
function runsEntryInBackground(files: ScriptFile[], entryPoint: string): boolean {
  const commands = files.flatMap(({ outline }) => outline.commands)
    .filter(({ inside }) => inside !== entryPoint);
  const callers = Map.groupBy(commands, ({ node }) => node.name?.value);
  // A set's iterator also visits what is added meanwhile.
  const leading = new Set([entryPoint, "main"]);
  for (const name of leading) {
    for (const { inside, background } of callers.get(name) ?? []) {
      if (background) return true;
      if (inside !== undefined) leading.add(inside);
    }
  }
  return false;
}

/** A call from a subshell or an EXIT trap may not have begun by the end of the file. */
function mayCallEntryLater(file: ScriptFile, entryPoint: string): boolean {
  const exitHandlers = file.outline.commands.flatMap(({ node: { name, args }, inside }) => {
    const [handler, ...signals] = args.filter((arg) => arg.type === "Word").map((arg) => arg.value);
    const isExitTrap = name?.value === "trap" && signals.some((one) => /^(EXIT|0)$/i.test(one));
    return isExitTrap && inside === undefined ? outlineScript(handler).commands : [];
  });
  return exitHandlers.some(({ node }) => node.name?.value === entryPoint) ||
    callsOfEntry(file, entryPoint).some(({ forked, background }) => forked && !background);
}

/** If the script has called the entry point itself, it ends with the status that it had. */
function unlessEntered(command: string, wait: string): string {
  return `if { __kiln_status=$?; ${wait}__kiln_marked; } 2>/dev/null; ` +
    `then ((__kiln_status == 0)) || builtin exit "$__kiln_status"; else ${command}; fi`;
}

/** Later calls run the entry point, or else the whole script. `eval` on line 1 keeps line numbers. */
function callLoop(body: string, entryCall: string): string {
  const quoted = body.replace(/[\\']/g, "\\$&").replaceAll("\n", "\\n");
  const run = 'eval "$__kiln_code"';
  return `__kiln_code=$'${quoted}'; ${run}; ` +
    `while __kiln_next $?; do set -- "$ARGS"; ${entryCall || run}; done`;
}

/** Makes the entry point record that it ran, and turns a top-level `main` into a call of it. */
function entryEdits(file: ScriptFile, entryPoint: string): Edit[] {
  const edits: Edit[] = [];
  for (const { name, body } of file.outline.functions) {
    if (name.value !== entryPoint) continue;
    if (body.type === "BraceGroup") edits.push([body.pos + 1, body.pos + 1, ` ${MARK_ENTERED}`]);
    else {
      const { pos, end } = body.type === "Redirected" ? body.command : body;
      edits.push([pos, pos, `{ ${MARK_ENTERED} `], [end, end, "; }"]);
    }
  }
  for (const { node: { name, args } } of callsOfEntry(file, entryPoint)) {
    const call = shellJoin([entryPoint]) + (args.length === 0 ? ' "$ARGS"' : "");
    edits.push([name!.pos, name!.end, call]);
  }
  return edits;
}

function applyEdits(text: string, edits: Edit[]): string {
  let code = "";
  let done = 0;
  for (const [from, to, replacement] of edits.sort(([a], [b]) => a - b)) {
    // This edit lies within a word that was replaced whole.
    if (from < done) continue;
    const lineEnds = text.slice(from, to).split("\n").length - 1;
    code += text.slice(done, from) + replacement + "\\\n".repeat(lineEnds);
    done = to;
  }
  return code + text.slice(done);
}
