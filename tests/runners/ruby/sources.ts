/** The tools of the shared suite. Python's table says what each must do. */
export const sources = {
  awaits: `def main(n:) Thread.new { sleep 0.001; n**2 }.value end`,
  runsOnce: `def main
  puts "ran"
  1
end
main if __FILE__ == $0
`,
  twoEntries: `def main() 1 end
def other() 2 end
`,
  badSyntax: `def main
  1 +* 2
end
`,
  readsNote: `def main() File.read("note.txt") end`,
  importsLocal: {
    source: `require_relative "maths"
def main(n:) double(n) end`,
    path: "tools/tool.rb",
    files: { "tools/maths.rb": "def double(n) 2 * n end" },
  },
  readsStdin: `def main() { read: $stdin.read } end`,
  reportsProgress: `def main
  progress(1)
  Toolkiln.progress(2, 4, 'half "way"')
  1
end
`,
  callsOther: `def main(**args) call("other", args) end`,

  echoes: `def main(**args) args end`,
  returnsText: `def main(text:) text end`,
  factorial: `def main(n:) (1..n).reduce(:*) end`,
  returnsNothing: `def main; end`,
  prints: `def main
  puts "printed"
  IO.for_fd(1, autoclose: false).syswrite("raw")
  1
end
`,
  printsBadByte: String.raw`def main() print "a\xffb" end`,
  returnsBad: String.raw`def main(kind:)
  row = {}
  lone = "\xED\xA0\x80"
  values = { nan: Float::NAN, infinity: Float::INFINITY, cycle: row, surrogate: lone, fine: 1 }
  row[kind == "key" ? lone : "bad"] = values[kind.to_sym]
  { rows: [0, row] }
end
`,

  throws: `def main(**args)
  puts "before"
  args.fetch(:missing)
end
`,
  exits: `def main(fine: false) fine ? 1 : exit(0) end`,
  killsItself: `def main(fine: false) fine ? 1 : Process.kill(:KILL, Process.pid) end`,
  spins: `def main(fine: false)
  return 1 if fine
  progress(1)
  loop {}
end
`,
  recurses: `def main(fine: false) fine ? 1 : main end`,
  hoards: `def main(fine: false)
  return 1 if fine
  $hoard = Array.new(60) { "x" * 10_000_000 }
  sleep 20
end
`,
  floods: `def main(fine: false) fine ? 1 : 300.times { puts "x" * 1_000_000 } end`,
  forks: `def main(fine: false)
  return 1 if fine
  150.times { spawn("sleep", "20") }
  sleep 20
end
`,

  remembers: `require "tmpdir"
@count = 0
def main
  path = File.join(Dir.tmpdir, "left")
  seen = { count: @count += 1, global: $left == true, file: File.exist?(path) }
  $left = true
  File.write(path, "")
  seen
end
`,
  patches: `def main
  patched = "a".upcase != "A"
  String.send(:define_method, :upcase) { "patched" }
  { patched: patched }
end
`,
  leavesTimer: `def main(leave:)
  leave ? Thread.new { sleep 0.3; puts "late" } : sleep(0.15)
  1
end
`,
  leavesChild: `def main() spawn("sleep", "60") end`,
  draws: `def main() rand end`,
};
