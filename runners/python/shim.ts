import analysis from "./shim/analysis.py" with { type: "text" };
import api from "./shim/api.py" with { type: "text" };
import boot from "./shim/boot.py" with { type: "text" };
import captured from "./shim/captured.py" with { type: "text" };
import channel from "./shim/channel.py" with { type: "text" };
import child from "./shim/child.py" with { type: "text" };
import codec from "./shim/codec.py" with { type: "text" };
import docstrings from "./shim/docstrings.py" with { type: "text" };
import faults from "./shim/faults.py" with { type: "text" };
import hints from "./shim/hints.py" with { type: "text" };
import imports from "./shim/imports.py" with { type: "text" };
import inference from "./shim/inference.py" with { type: "text" };
import layout from "./shim/layout.py" with { type: "text" };
import leftovers from "./shim/leftovers.py" with { type: "text" };
import parent from "./shim/parent.py" with { type: "text" };
import plain from "./shim/plain.py" with { type: "text" };
import preload from "./shim/preload.py" with { type: "text" };
import program from "./shim/program.py" with { type: "text" };
import refusals from "./shim/refusals.py" with { type: "text" };
import signature from "./shim/signature.py" with { type: "text" };
import { stringifyExact } from "../../lib/json/exact.ts";
import type { Program } from "../runner.ts";

/** The modules that each entry of the shim may import. */
const MODULES = {
  parent: {
    api,
    captured,
    channel,
    child,
    codec,
    faults,
    imports,
    layout,
    leftovers,
    parent,
    plain,
    preload,
    program,
    refusals,
  },
  analysis: { analysis, codec, docstrings, hints, imports, inference, layout, signature },
};

/**
 * Isolated from the working directory and the environment, and without `site`, whose work the shim
 * does only when a tool needs it.
 */
const FLAGS = ["-I", "-S", "-B", "-u", "-X", "utf8", "-X", "int_max_str_digits=0"];

/** The arguments that start an entry of the shim, and what to send it on `descriptor`. */
export function shim(
  entry: keyof typeof MODULES,
  descriptor: number,
  request: object,
): { args: string[]; input: string } {
  const modules = Object.entries(MODULES[entry]).map(([name, text]) =>
    `_toolkiln.${name}\0${text}`
  );
  const bundle = ["_toolkiln\0", ...modules].join("\0");
  return {
    args: [...FLAGS, "-c", boot, entry, String(descriptor)],
    input: `${new TextEncoder().encode(bundle).length}\n${bundle}${stringifyExact(request)}\n`,
  };
}

/** Python passes over a byte-order mark in a file, but not in text. */
export function withoutMark(source: string): string {
  return source.replace(/^\ufeff/, "");
}

export function withoutMarks(program: Program): Program {
  const files = Object.entries(program.files).map(([path, text]) => [path, withoutMark(text)]);
  return { ...program, source: withoutMark(program.source), files: Object.fromEntries(files) };
}
