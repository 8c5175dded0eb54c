import { posix } from "node:path";

const LIBRARY = /^([ \t]*)require[ (]+["']([\w][\w/.-]*)["']\)?[ \t]*(?:[#;].*)?$/gm;
/** These act as they load, so they wait for the tool's own `require`. */
const ACTIVE = /^(debug|mkmf|profile|resolv-replace|bundler|test[/-]unit)\b|\/(autorun|setup)$/;
/** The tool chooses where gems come from, or how they start. */
const ARRANGES = /^(gem[ (]|\$LOAD_PATH|\$:|ENV\[.*\] *(\|\|)?=[^=]|require ["']bundler)/m;

/**
 * What the parent loads once, and whether each may be an installed gem. A `require` within a
 * method or a condition may never run, so only the standard library is loaded for it.
 */
export function preloads(sources: string[]): [feature: string, installed: boolean][] {
  const arranged = sources.some((source) => ARRANGES.test(source));
  return sources.flatMap((source) => [...source.matchAll(LIBRARY)])
    .filter(([, , feature]) => !ACTIVE.test(feature))
    .map(([, indent, feature]) => [feature, !indent && !arranged]);
}

const NAME = String.raw`["']([^"'#\n]+)["']`;
const BESIDE = [
  String.raw`require_relative[ (]*${NAME}`,
  String.raw`require[ (]+File\.expand_path\(${NAME}, *__dir__\)`,
  String.raw`require[ (]+File\.join\(__dir__, *${NAME}\)`,
  String.raw`require[ (]+"#\{__dir__\}/([^"#\n]+)"`,
].map((pattern) => new RegExp(pattern, "g"));
const FROM_PROJECT = /require[ (]+["'](\.\/[^"'#\n]+)["']/g;

/** The files of the project that the file at `path` requires by a literal name. */
export function localRequires(path: string, source: string): string[] {
  const code = source.replace(/^[ \t]*#.*/gm, "");
  const named = (pattern: RegExp, folder: string): string[] =>
    [...code.matchAll(pattern)].filter(([, name]) => !name.startsWith("/"))
      .map(([, name]) => posix.join(folder, name.replace(/(\.rb)?$/, ".rb")));
  const paths = BESIDE.flatMap((pattern) => named(pattern, posix.dirname(path)));
  return [...new Set([...paths, ...named(FROM_PROJECT, ".")])].filter((p) => !p.startsWith("../"));
}
