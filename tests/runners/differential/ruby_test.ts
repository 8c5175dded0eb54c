import { compareWithFresh } from "./compare.ts";

const reference = {
  command: ["ruby"],
  file: "tool.rb",
  script: (source) =>
    `${source}\nrequire "json"\n` +
    `File.write(ENV["RESULT_FILE"], JSON.generate(main(JSON.parse(ARGV.shift))))`,
};

compareWithFresh("ruby", reference, {
  "a global counter": `def main(args) = ($count = ($count || 0) + 1)`,
  "a file that grows": {
    source: `def main(args) = File.write("log", args["line"], mode: "a")`,
    calls: [{ line: "a" }, { line: "bc" }],
  },
});
