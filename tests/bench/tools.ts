const input_schema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };

const SOURCES = {
  typescript: "export function main({ n }: { n: number }): number { return n * n; }",
  javascript: "export function main({ n }) { return n * n; }",
  python: "def main(n):\n    return n * n",
  ruby: "def main(n:)\n  n * n\nend",
  bash: "echo $((ARG_n * ARG_n))",
};

export const LANGUAGES = Object.keys(SOURCES);

/** An entry that squares `n`. */
export function square(language, fields = {}) {
  const description = "Squares a whole number";
  return {
    name: language,
    description,
    language,
    source: SOURCES[language],
    input_schema,
    ...fields,
  };
}

/** An entry that returns its `text`. */
export function echo(language) {
  const source = {
    javascript: "export const main = ({ text }) => text;",
    python: "def main(text):\n    return text",
    ruby: "def main(text:)\n  text\nend",
    bash: 'printf %s "$ARG_text"',
  }[language];
  const input_schema = { type: "object", properties: { text: { type: "string" } } };
  return { name: `echo_${language}`, description: "Echoes", language, source, input_schema };
}

function printed(command, ...args) {
  return new TextDecoder().decode(new Deno.Command(command, { args }).outputSync().stdout).trim();
}

/** The same job as a process of its own, in the real interpreter and not a version manager's shim. */
export function commands() {
  const node = [
    printed("node", "-p", "process.execPath"),
    "-e",
    "const { n } = JSON.parse(process.argv[1]); console.log(JSON.stringify(n * n))",
  ];
  return {
    typescript: node,
    javascript: node,
    python: [
      printed("python3", "-c", "import sys; print(sys.executable)"),
      // Whatever this machine's site-packages run at start would flatter us.
      "-S",
      "-c",
      "import json, sys; n = json.loads(sys.argv[1])['n']; print(json.dumps(n * n))",
    ],
    ruby: [
      printed("ruby", "-e", "print RbConfig.ruby"),
      "-rjson",
      "-e",
      "n = JSON.parse(ARGV[0])['n']; puts JSON.generate(n * n)",
    ],
    bash: [printed("bash", "-c", "echo $BASH"), "-c", "echo $(($1 * $1))", "bash"],
  };
}
