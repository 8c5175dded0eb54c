const PYTHON = /^[ \t]*(async +)?def +\w+ *\(.{0,400}: *(#.*)?\r?$/m;
const JAVASCRIPT = /^(export|const|let|var|async +function|function|module\.exports|exports)\b/m;
const TYPES =
  /^(export +)?(interface +\w|type +\w+ *=)|: *(string|number|boolean|any|unknown|Record<)\b/m;
const BASH =
  /^#!.{0,40}\b(ba)?sh\b|^\w+ *\(\) *\{|(^|[{;])[ \t]*(echo|printf) +["'$\w-]|\$ARG(S|_)/m;
const RUBY_END = /(^[ \t]*|; *)end[ \t]*\r?$|^def +\w+\([^)\n]{0,200}\) *= /m;

/** Guesses the language of a source that is not valid Python. The guess only words an error. */
export function guessLanguage(source: string): string | undefined {
  const head = source.slice(0, 20_000);
  if (PYTHON.test(head)) return undefined;
  if (/^[ \t]*def +\w/m.test(head)) return RUBY_END.test(head) ? "Ruby" : undefined;
  if (BASH.test(head)) return "Bash";
  if (JAVASCRIPT.test(head)) return TYPES.test(head) ? "TypeScript" : "JavaScript";
}
