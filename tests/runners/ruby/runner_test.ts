import assert from "node:assert/strict";
import { ruby } from "../../../runners/ruby/runner.ts";
import { load } from "../../support/runner.ts";
import { scratch } from "../../support/scratch.ts";
import { resultOf, test } from "./running.ts";

const IS_PRELOADED = "caller.grep(/preloader/).any?";

/** Evaluates each call's `code`, so that many cases share one worker. */
const evaluator = (options, head = "") =>
  load("ruby", `${head}\ndef main(code:) eval(code) end`, options);

test("parameters are filled by name, or with the whole object", async () => {
  const schema = { type: "object", properties: { a: {}, b: {} } };
  const cases = [
    ["def main(a:, b: 5) [a, b] end", { a: 1 }, [1, 5]],
    ["def main(b, a = 3) [a, b] end", { a: 1, b: 2 }, [1, 2]],
    ["def main(a) a end", { a: { k: 1 } }, { k: 1 }],
    ['def main(args) [args[:a], args.fetch("a"), args.dig("b", "k")] end', { a: 1, b: { k: 2 } }, [
      1,
      1,
      2,
    ]],
    ["def main(args) args end", {}, {}],
    ['def main(a, b, glue = "-") [a, b].join(glue) end', { a: 1, b: 2 }, "1-2"],
    ["def main(args, context = nil) [args, context] end", { a: 1 }, [{ a: 1 }, null]],
    ["def f(args) args end\nalias main f", { a: 1 }, { a: 1 }],
  ];
  for (const [source, args, expected] of cases) {
    assert.deepEqual(await resultOf(source, args, { schema }), expected, source);
  }
  const inModule = "module A; class B; def self.run(n:) n end end end";
  assert.equal(await resultOf(inModule, { n: 1 }, { entryPoint: "A::B.run" }), 1);
});

test("no positional parameter gets a Hash in place of its own argument", async () => {
  const schema = { type: "object", properties: { a: {}, b: {} } };
  const cases = [
    ['def main(a, glue = "-") glue end', { a: 1, b: 2 }],
    ["def main(a = 1) a end", { b: 2 }],
    ["def main(a) a end", {}],
  ];
  for (const [source, args] of cases) {
    await assert.rejects(resultOf(source, args, { schema }), /ArgumentError/, source);
  }
});

test("a file that calls its own entry point does the work once", async () => {
  const body = '(n: 0) puts "ran #{n}"; n end';
  const endings = [
    "main",
    "main(n: 1); main(n: 2); exit",
    "begin; main; rescue => e; abort e.message; end",
    "def run() yield end; run { send(:main) }",
    "class App; def go() main end end; App.new.go",
    "Thread.new { main }.join",
    "at_exit { main }",
    "END { main }",
  ];
  const sources = [
    ...endings.map((ending) => [`def main${body}\n${ending}`]),
    [`module M; def main${body} end\ninclude M\nmain`],
    [`def main${body}\nalias plain main\ndef main(n: 0) plain(n: n) end\nmain`],
    [`module M; def self.go${body}; go; end`, "M.go"],
    [`module M; module_function; def go${body} end\nM.go`, "M.go"],
    [`class Other; def main() 1 end end\nOther.new.main\ndef main${body}`],
  ];
  for (const [index, [source, entryPoint = "main"]] of sources.entries()) {
    await using tool = await load("ruby", source, { entryPoint, keepAlive: index % 2 === 1 });
    for (const n of [7, 8]) {
      const { result, logs, fault } = await tool.call({ n });
      assert.deepEqual([result, logs, fault], [n, `ran ${n}\n`, undefined], source);
    }
  }
  const swallowed = 'def main() raise "no" end\nbegin; main; rescue; exit 1; end';
  await assert.rejects(resultOf(swallowed), /RuntimeError: no/);
});

test("the libraries that open the file load once, unless calls would share a generator", async () => {
  using space = scratch({ "early.rb": `EARLY = ${IS_PRELOADED}`, "dice.rb": "DICE = Random.new" });
  const source = 'require "early"\nrequire "rake"\nrequire "dice"\n' +
    "def main() [EARLY, DICE.rand] end";
  const access = { env: { RUBYLIB: space.project } };
  await using tool = await load("ruby", source, { packages: space.project, access });
  const results = [];
  for (let n = 0; n < 6; n++) results.push(await tool.result());
  assert.ok(results.every(([preloaded]) => preloaded));
  assert.equal(new Set(results.map(([, drawn]) => drawn)).size, 6);
});

test("real libraries are preloaded for a tool that reads its project", async () => {
  using space = scratch({ "last.rb": `LAST = ${IS_PRELOADED}` });
  const names = ["rake", "net/http", "yaml", "csv", "time", "securerandom", "last"];
  const source = names.map((name) => `require "${name}"\n`).join("") +
    "def main() LAST end";
  const access = { env: { RUBYLIB: space.project }, read: [space.home] };
  assert.ok(await resultOf(source, {}, { packages: space.project, cwd: space.home, access }));
});

test("arguments 128 deep return", async () => {
  let value = {};
  for (let depth = 1; depth < 128; depth++) value = { value };
  assert.deepEqual(await resultOf("def main(**args) args end", value), value);
});

test("everyday values become JSON, and others say where they are", async () => {
  await using tool = await evaluator({}, 'require "date"\nrequire "set"');
  const values = {
    '[:a, Date.new(2020, 1, 2), { 1 => "é".b }]': ["a", "2020-01-02", { 1: "é" }],
    'Struct.new(:x).new("é".encode("ISO-8859-1"))': { x: "é" },
    'Class.new { def to_json(*) "[1]" end }.new': [1],
    "a = [1]; [a, a]": [[1], [1]],
  };
  for (const [code, value] of Object.entries(values)) {
    assert.deepEqual(await tool.result({ code }), value);
  }
  const errors = {
    "{ a: [Object.new] }": /Object.* at result\.a\[0\]/,
    '{ "b c" => Set[1] }': /Set.* at result\["b c"\].*to_a/,
    '["\\xff"]': /not UTF-8 at result\[0\]/,
    '{ a: 1, "a" => 2 }': /second key "a"/,
    "(1..5000).reduce([]) { |inner, _| [inner] }": /deeper than/,
  };
  for (const [code, message] of Object.entries(errors)) {
    assert.match((await tool.call({ code })).fault.message, message);
  }
});

test("a traceback has the tool's lines and causes, and none of the shim", async () => {
  const source = `require_relative "lib/a"
def main
  parse
rescue ArgumentError
  raise "wrapped \\xff"
end`;
  const files = { "t/lib/a.rb": 'def parse\n  Integer("x")\nend' };
  await using tool = await load("ruby", source, { path: "t/t.rb", files });
  const { fault } = await tool.call();
  assert.deepEqual([fault.type, fault.message], ["RuntimeError", "wrapped \ufffd"]);
  assert.match(
    fault.traceback,
    /^ {2}t\/t\.rb:5:[^]*Caused by ArgumentError[^]*t\/lib\/a\.rb:2:.*\n +Integer\("x"\)/,
  );
  assert.doesNotMatch(fault.traceback, /-e:|\.code/);
});

test("every way out is an error", async () => {
  await using tool = await evaluator();
  for (const code of ["exit", "exit!(0)", 'abort "no"', 'exec "true"', "Thread.exit", "throw :x"]) {
    assert.ok((await tool.call({ code })).fault, code);
  }
  const { fault } = await tool.call({ code: "def f() f end; f" });
  assert.equal(fault.type, "SystemStackError");
  assert.ok(fault.traceback.length < 4_000);
});

test("a tool may take any name, and move its output", async () => {
  const names = ["call", "progress", "send", "method", "raise", "loop", "parse", "format", "exit"];
  const source = `${names.map((name) => `def ${name}(*) 1 end`).join("\n")}
Result = Worker = 1
def main
  STDOUT.reopen(File::NULL)
  $stderr.close
  call
end`;
  assert.equal(await resultOf(source), 1);
});

test("files left open are flushed, and at_exit runs, before the reply", async () => {
  using space = scratch();
  const source = `def main
  $kept = File.open("a", mode: "w")
  $kept.write("a")
  at_exit { File.write("b", "b") }
  1
end`;
  await resultOf(source, {}, { cwd: space.root + "/home", access: { write: [space.home] } });
  assert.deepEqual(["a", "b"].map((name) => Deno.readTextFileSync(`${space.home}/${name}`)), [
    "a",
    "b",
  ]);
});

test("the standard library and gems load", async () => {
  await using tool = await evaluator({}, 'require "toolkiln"\nrequire "time"\nrequire "tempfile"');
  const run = (code) => tool.result({ code });
  assert.equal(await run("Time.at(0).utc.iso8601"), "1970-01-01T00:00:00Z");
  assert.equal(await run("Tempfile.create { |file| file.write('ab') }"), 2);
  assert.equal(await run('require "rake"; Rake.class.name'), "Module");
  assert.equal(await run('gem "rake"; Gem::Version.new("1.10") > Gem::Version.new("1.9")'), true);
  assert.equal(await run('require "yaml"; require "openssl"; YAML.load("- 1")[0]'), 1);
  assert.equal(
    await run('require "resolv"; Resolv::DNS::Config.default_config_hash.class.name'),
    "Hash",
  );
  assert.equal((await tool.call({ code: 'require "no_such_gem"' })).fault.type, "LoadError");
  assert.equal(await resultOf('require "rake"\ndef main() Rake.name end'), "Rake");
});

test("local files come from the capture, once, and never from disk", async () => {
  using space = scratch({ "t/a.rb": "raise 'from disk'", "t/other.rb": "" });
  const source = `require_relative "a"
require File.expand_path("a.rb", __dir__)
require "./t/a"
# require_relative "commented"
TEXT = 'require_relative "quoted"'
def main(name: nil) name ? require_relative(name) : $loads end`;
  const path = "t/t.rb";
  assert.deepEqual(
    await ruby.localImports({ path, source, entryPath: path }, await ruby.locate({})),
    ["t/a.rb"],
  );
  const forms =
    'require(File.join(__dir__, "x", "b"))\nrequire "#{__dir__}/c.rb"\nrequire_relative("../d")';
  assert.deepEqual(
    (await ruby.localImports({ path, source: forms }, await ruby.locate({}))).sort(),
    ["d.rb", "t/c.rb", "t/x/b.rb"],
  );
  const files = { "t/a.rb": "\ufeff$loads = $loads.to_i + 1\r\n" };
  const access = { read: [space.project] };
  await using tool = await load("ruby", source, { path, files, cwd: space.project, access });
  assert.equal(await tool.result(), 1);
  assert.equal((await tool.call({ name: "other" })).fault.type, "LoadError");
});

test("keep_alive survives an error", async () => {
  await using tool = await evaluator({ keepAlive: true }, "$n = 0");
  assert.ok((await tool.call({ code: '$n += 1; raise "no"' })).fault);
  assert.equal(await tool.result({ code: "$n" }), 1);
});

test("image gives an image block, from a path or from bytes", async () => {
  await using tool = await evaluator();
  const block = { type: "image", mimeType: "image/gif", data: btoa("GIF89a\0") };
  for (const code of ['image("GIF89a\\0")', 'File.write("a", "GIF89a\\0"); image("a")']) {
    assert.deepEqual(await tool.result({ code }), { $content: [block] });
  }
});

test("a refusal names the kind of access", async () => {
  using space = scratch({ "in/a.txt": "a", "in/prog": "#!/bin/sh\necho 1" });
  const cwd = space.project;
  const program = `${cwd}/in/prog`;
  Deno.chmodSync(program, 0o755);
  const head = 'require "fileutils"';
  await using bare = await evaluator({ cwd }, head);
  await using granted = await evaluator(
    { cwd, access: { write: [`${cwd}/in`], run: [program] } },
    head,
  );
  const cases = [
    ['File.open("in/a.txt", &:read)', "read", "in/a.txt"],
    ['Dir.children("in")', "read", "in"],
    ['File.open("in/a.txt", "a") { 1 }', "write", "in/a.txt"],
    ['File.write("in/b.txt", "")', "write", "in/b.txt"],
    ['FileUtils.mkdir_p("in/sub")', "write", "in/sub"],
    ['begin; File.delete("in/a.txt"); rescue => e; raise "wrapped"; end', "write", "in/a.txt"],
    [`\`${program}\``, "run", "in/prog"],
  ];
  for (const [code, permission, path] of cases) {
    const { fault } = await bare.call({ code });
    assert.deepEqual(fault?.refusal, { permission, value: `${cwd}/${path}` }, code);
    await granted.result({ code });
  }
});

test("Net::HTTP reaches a granted server, and no other", async () => {
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response("é"),
  );
  const host = `localhost:${server.addr.port}`;
  const source = `require "net/http"\ndef main() Net::HTTP.get(URI("http://${host}/")) end`;
  assert.equal(await resultOf(source, {}, { access: { net: [host] } }), "é");
  await using bare = await load("ruby", source);
  assert.ok((await bare.call()).refused.some(({ permission }) => permission === "net"));
});
