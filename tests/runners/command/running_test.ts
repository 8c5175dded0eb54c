import assert from "node:assert/strict";
import { open } from "../../support/kiln.ts";
import { scratch } from "../../support/scratch.ts";

// Each program prints its words and its input, and exits with the status in its first word.
const NODE = `
let input = "";
process.stdin.on("data", (chunk) => input += chunk).on("end", () => setTimeout(() => {
  const words = process.argv.slice(2);
  globalThis.runs = (globalThis.runs ?? 0) + 1;
  console.log(" " + words.join("|") + "<" + input + ">" + globalThis.runs);
  console.error("a log");
  if (words[0] === "9") throw new RangeError("broken");
  process.exitCode = Number(words[0]);
}, 5));`;
const PROGRAMS = {
  python: `import os, sys
sys.runs = getattr(sys, "runs", 0) + 1
if __name__ == "__main__":
    print(" " + "|".join(sys.argv[1:]) + "<" + sys.stdin.read() + ">" + str(sys.runs))
    print("a log", file=sys.stderr)
    if sys.argv[1] == "9": raise ValueError("broken")
    (os._exit if sys.argv[1] == "4" else sys.exit)(int(sys.argv[1]))`,
  ruby: `$runs = ($runs || 0) + 1
if __FILE__ == $0
  puts " #{ARGV.join("|")}<#{$stdin.read}>#{$runs}"
  warn "a log"
  raise "broken" if ARGV[0] == "9"
  exit ARGV[0].to_i
end`,
  bash: `main() {
  local IFS='|'; false
  printf ' %s<' "$*"; cat; echo ">$((++runs))"; echo "a log" >&2
  [[ $1 != 9 ]] || { echo broken; exit 1; }
  exit "$1"
}
[[ \${BASH_SOURCE[0]} != "$0" ]] || main "$@"`,
  javascript: `if (require.main === module) {${NODE}}`,
  typescript: `import process from "node:process";\nif (import.meta.main as boolean) {${NODE}}`,
};

for (const [language, source] of Object.entries(PROGRAMS)) {
  Deno.test(`${language}: a command gets its words and input, and starts clean`, async () => {
    using space = scratch();
    await using kiln = open(space);
    await kiln.add({ name: "run", description: "Echoes", language, source, call_style: "command" });
    const args = ["0", "-x", "", "it's $HOME\n*"];
    const stdin = "é\\n\0line\n";
    assert.equal(await kiln.result("run", { args, stdin }), ` ${args.join("|")}<${stdin}>1`);
    assert.equal(await kiln.result("run", { args: ["0"] }), " 0<>1");
    for (const status of ["3", "4"]) {
      const { fault, logs } = await kiln.call("run", { args: [status] }, {});
      assert.equal(
        fault.message,
        `The script failed with exit status ${status}.\n\nStandard output:\n ${status}<>1`,
      );
      assert.equal(logs.trim(), "a log");
    }
    await assert.rejects(kiln.result("run", { args: ["9"] }), /exit status 1[^]*broken/);
    await assert.rejects(kiln.result("run", { args: ["\0"] }), /NUL/);
  });
}
