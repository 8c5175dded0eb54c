import { addServer } from "../../../upstreams/setup.ts";

export const WORKFLOWS = [{
  name: "a one-off snippet",
  files: { "data/a.txt": "one two three" },
  way: "run",
  tool: {
    language: "python",
    source: "def main(): return len(open('data/a.txt').read().split())",
    permissions: { read: ["data"] },
  },
  expect: /^3$/,
}, {
  name: "a job that may take ten minutes",
  way: "background",
  tool: { source: "sleep 1; echo built", timeout_ms: 600_000 },
  expect: /built/,
}, {
  name: "calling another MCP server",
  service: (space) => addServer(space, "shop").then(() => undefined),
  tool: {
    language: "javascript",
    source: `export const main = (_, { call }) => call("shop/get_order", { id: 7 });`,
    permissions: { tools: ["shop/get_order"] },
  },
  expect: /Ada Lovelace/,
}, {
  name: "a personal tool on the current project",
  files: { "README.md": "# Shop\n" },
  tool: { source: "head -1 README.md", permissions: { read: ["."] }, personal: true },
  expect: /# Shop/,
}, {
  name: "an installed Ruby gem",
  needs: ["ruby"],
  files: { "feed.xml": "<feed><title>Tea</title></feed>" },
  tool: {
    language: "ruby",
    source: `require "rexml/document"
def main = REXML::Document.new(File.read("feed.xml")).get_text("//title").to_s`,
    permissions: { read: ["feed.xml"] },
  },
  expect: /^"Tea"$/,
}, {
  name: "rake",
  needs: ["rake"],
  files: { "Rakefile": 'task(:greet) { sh "echo from rake" }' },
  tool: { source: "rake greet", permissions: { read: ["."], run: ["rake"] } },
  expect: /from rake/,
}, {
  name: "Python's unittest over the project",
  files: {
    "test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def test(self): pass\n",
  },
  tool: { source: "python3 -m unittest 2>&1", permissions: { read: ["."], run: ["python3"] } },
  expect: /Ran 1 test.*OK/,
}];
