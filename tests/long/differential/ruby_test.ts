import { scratch } from "../../support/scratch.ts";
import { compareWithFresh } from "../../runners/differential/compare.ts";

const reference = {
  command: ["ruby"],
  file: "tool.rb",
  script: (source) =>
    `require "json"\n${source}\n` +
    `RESULT = main(**JSON.parse(ARGV.shift, symbolize_names: true))\n` +
    `File.write(ENV["RESULT_FILE"], JSON.generate(RESULT))`,
};

const rb = ({ raw }) => raw[0];
/** A program whose `main` has this body, after these opening lines. */
const tool = (head, body) => `${head}\ndef main(value: nil)\n${body}\nend`;
const withAndWithout = (value) => [{ value }, {}, { value }];

const installed = scratch({
  "setting.rb": `SETTING = ENV.fetch("STAGE", "production")`,
  "dotenv.rb": `ENV["STAGE"] = File.read(".stage").chomp if File.exist?(".stage")`,
  "journal.rb": `File.write("journal", "loaded\\n", mode: "a")`,
  "farewell.rb": `at_exit { File.write("farewell", "bye", mode: "a") }`,
  "pool.rb": `JOBS, DONE = Queue.new, Queue.new; Thread.new { loop { DONE << JOBS.pop * 2 } }`,
  "cache.rb": `require "tmpdir"; CACHE = Dir.mktmpdir`,
  "broken.rb": `raise "no"`,
});
addEventListener("unload", () => installed[Symbol.dispose]());

/** A program that can require the libraries above, which lie outside its scopes as gems do. */
const withLibraries = (source, rest = {}) => ({
  source,
  env: { RUBYLIB: installed.project },
  options: { packages: installed.project },
  ...rest,
});

compareWithFresh("ruby", reference, {
  "a global counter": tool("", "$count = $count.to_i + 1"),
  "a constant that grows": tool("SEEN = []", "SEEN << 1"),
  "a patched class": tool("", `was = 1.respond_to?(:x); Integer.define_method(:x) {}; was`),
  "a changed library": tool(`require "set"`, "Set.class_eval { @n = @n.to_i + 1 }"),
  "a changed variable": tool("", `was = ENV["A"]; ENV["A"] = "1"; was`),
  "a changed folder": tool(
    `require "fileutils"`,
    `FileUtils.mkdir_p("d"); Dir.chdir("d"); Dir["*"]`,
  ),
  "umask and modes": tool(
    "",
    `File.write("a", ""); was = File.umask(0o77); File.write("b", ""); was`,
  ),
  "seeded random numbers": tool("srand(4)", "[rand(1000), [1, 2, 3, 4].shuffle]"),
  "the default gems' versions": tool(`require "csv"`, "[JSON::VERSION, CSV::VERSION]"),
  "RubyGems": tool("", `[defined?(Gem), Gem::Version.new("1.10") > Gem::Version.new("1.9")]`),
  "a library that is not yet loaded": tool("", `was = defined?(Ripper)\nrequire "ripper"\nwas`),
  "a require that never runs": tool(`require "ripper" if false`, "defined?(Ripper)"),
  "a require in a comment block": tool(`=begin\nrequire "ripper"\n=end`, "defined?(Ripper)"),
  "a BEGIN block": withLibraries(
    tool(`require "setting"\nBEGIN { ENV["STAGE"] = "x" }`, "SETTING"),
  ),
  "a setting made in main": withLibraries(
    tool("", `ENV["STAGE"] = value if value\nrequire "setting"\nSETTING`),
    { calls: withAndWithout("staging") },
  ),
  "a setting made between requires": withLibraries(
    tool(`require "set"\nENV.update("STAGE" => "test")\nrequire "setting"`, "SETTING"),
  ),
  "a settings file that changes": withLibraries(
    tool(`require "dotenv"\nrequire "setting"`, `File.write(".stage", SETTING + "+"); SETTING`),
  ),
  "a library that writes as it loads": withLibraries(tool(`require "set"\nrequire "journal"`, "1")),
  "a library's at_exit": withLibraries(tool(`require "farewell"`, "1")),
  "a library's thread": withLibraries(tool(`require "pool"`, "JOBS << 2; DONE.pop")),
  "a library's temporary folder": withLibraries(tool(`require "cache"`, "Dir.exist?(CACHE)")),
  "a library that fails": withLibraries(tool(`require "broken"`, "1"), { fails: true }),
  "a library of the project that changes": {
    source: tool(`require "own"`, rb`File.write("own.rb", "OWN = #{OWN + 1}"); OWN`),
    files: { "own.rb": "OWN = 1" },
    env: { RUBYLIB: "." },
  },
  "Rake, which reads RAKE_COLUMNS": {
    source: tool(
      "",
      `ENV["RAKE_COLUMNS"] = value; require "rake"; Rake.application.terminal_columns`,
    ),
    calls: withAndWithout("33"),
  },
  "Rainbow, which reads CLICOLOR_FORCE": {
    source: tool("", `ENV["CLICOLOR_FORCE"] = value\nrequire "rainbow"\nRainbow("a").red.to_s`),
    calls: withAndWithout("1"),
  },
  "Minitest's autorun": {
    source: tool(
      `require "minitest/autorun"
class T < Minitest::Test; def test_it() File.write("ran", ".", mode: "a"); assert $fine end end`,
      "$fine = value",
    ),
    calls: withAndWithout(true),
    fails: true,
  },
  "a time zone": {
    source: tool(`require "time"`, `ENV["TZ"] = value if value; Time.at(0).iso8601`),
    calls: withAndWithout("Asia/Tokyo"),
  },
  "a file left open": tool("", `($f = File.open("a", "a")).write("x")`),
  "a descriptor left open": tool("", `($f = IO.new(IO.sysopen("a", "a"), "a")).write("x")`),
  "a copy of a file left open": tool("", `($f = File.open("a", "a", &:dup)).write("x")`),
  "a pipe left open": tool("", `IO.popen("cat >>a", "w") { |io| io.write("x") }`),
  "a CSV left open": tool(`require "csv"`, `($csv = CSV.open("a.csv", "a")) << [1, "a,b"]; 1`),
  "a logger": tool(
    `require "logger"\nLOG = Logger.new(File.open("log", "a"), formatter: proc { |*, text| text })`,
    `LOG.info("x")`,
  ),
  "a Tempfile in the project": tool(
    `require "tempfile"`,
    `($t = Tempfile.new("a", ".")).write("x")`,
  ),
  "a finalizer": tool(
    `LAST = proc { File.write("a", "x", mode: "a") }`,
    `ObjectSpace.define_finalizer($kept = Object.new, LAST); 1`,
  ),
  "END, at_exit and trap EXIT in order": tool(
    `def note(text) File.write("order", text, mode: "a") end
END { note "a" }; at_exit { note "b"; at_exit { note "c" } }; trap("EXIT") { note "d" }`,
    "1",
  ),
  "at_exit sees the error": {
    source: tool(`at_exit { File.write("crash", $!.inspect) }`, `value or raise "no"`),
    calls: withAndWithout(1),
    fails: true,
  },
  "at_exit fails": { source: tool(`at_exit { raise "late" }`, "1"), fails: true },
  "a thread's ensure": tool(
    "",
    `t = Thread.new { begin; sleep; ensure File.write("a", "x", mode: "a"); end }
Thread.pass until t.stop?`,
  ),
  "PStore": tool(
    `require "pstore"`,
    `s = PStore.new("s"); s.transaction { s[:n] = s[:n].to_i + 1 }`,
  ),
  "YAML and ERB": tool(
    `require "yaml"\nrequire "erb"`,
    `YAML.safe_load(ERB.new("a: <%= 6 * 7 %>").result)`,
  ),
  "gzip": tool(`require "zlib"`, `Zlib::GzipWriter.open("a.gz") { |z| z.mtime = 1; z << "a" }; 1`),
  "digests": tool(
    `require "digest"\nrequire "openssl"`,
    `OpenSSL::HMAC.hexdigest("SHA256", "k", "a")`,
  ),
  "Open3": tool(`require "open3"`, rb`Open3.capture2("sort", stdin_data: "b\na\n").first`),
  "a fork": tool(
    `at_exit { File.write("exits", ".", mode: "a") }`,
    "Process.wait2(fork { exit 3 }).last.exitstatus",
  ),
  "a trapped signal": tool(
    "",
    `got = Queue.new; trap("TERM") { got << 1 }; Process.kill("TERM", $$); got.pop`,
  ),
  "a timeout": tool(`require "timeout"`, "Timeout.timeout(0.01) { sleep } rescue $!.class.name"),
  "threads and fibers": tool("", "[Thread.new { 1 }.value, (1..).each.next, Thread.list.size]"),
  "printed text": { source: tool("", `puts "é"; p 1; 2`), logs: true },
  "the user's Node": { source: tool("", "`node -v`"), run: ["git", "node"] },
});
