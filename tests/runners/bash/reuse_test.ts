import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";
import { lacks } from "../../support/runtimes.ts";

const test = (name, fn) => Deno.test({ name, ignore: lacks("bash"), fn });

/** Prints the shell's process id, then its state, from a subshell so as to change none. */
const LOOK = `echo "$BASHPID"
( echo "match \${BASH_REMATCH-}"
  for name in $(compgen -v); do
    [[ $name =~ ^(__|_$|BASHPID|EPOCH[RS]|S?RANDOM|SECONDS) || \${!name-} == "$TMPDIR" ]] || declare -p "$name"
  done
  declare -F; shopt -p; set +o; umask; ulimit -n; alias; enable -n; dirs -p | wc -l
  [[ $PWD == "$TMPDIR" ]] && echo at home
  for fd in 3 4 10 11 12; do { true >&$fd; } 2>/dev/null && echo "open $fd"; done; true )`;

/** Tells whether any subshell took two calls. Every call must find the same state. */
async function isReused(leave, args = {}) {
  const access = { env: { EPOCH_START: "1" } };
  await using tool = await load("bash", `${LOOK}\n${leave}\necho end`, { access });
  const calls = [];
  for (let n = 0; n < 9; n++) calls.push((await tool.result(args)).split(/\n(.*)/s));
  for (const [, state] of calls) assert.equal(state, calls[0][1], leave);
  return new Set(calls.map(([pid]) => pid)).size < calls.length;
}

test("what a plain script leaves is undone, and its subshell is used again", async () => {
  const plain = [
    "",
    "set -euo pipefail",
    "count=1; TOTAL=2; list=(a b); ((other++, 1)); : ${fallback:=1}",
    "for item in a; do IFS= read -r line <<<a; read <<<b; done; printf -v text a",
    "f() { local a=1; g() { :; }; }; f",
    "mapfile <<<a",
    "while :; do for ((;;)); do break 2; done; done; for a in b; do continue; done",
    "env true | sort; value=$(cd /; umask 077; date)",
  ];
  for (const leave of plain) assert.ok(await isReused(leave), leave);
  // Before Bash 5.1, the match cannot be unset.
  await isReused("[[ abc =~ b ]]");
});

test("a script that leaves anything else gets a new subshell", async () => {
  const lasting = [
    ...["IFS=:", "PATH=/", "PATH[1]=a", "FUNCNEST=5", "SECONDS=100", "RANDOM=1", "PS4=x"],
    ...["read UPPER <<<a", "f() { local -g UPPER=1; }; f", "BASH_CMDS[a]=/bin/true"],
    ...["cd /", "pushd / >/dev/null", "umask 077", "ulimit -n 250", "shopt -s nullglob"],
    ...["set -f", "set -o noclobber", "set +e", "alias a=b", "enable -n times", "export IFS"],
    ...["readonly a=1", "declare -i OPTERR", "unset OPTERR", "getopts ab name -ab"],
    ...[
      "exec 4>/dev/null",
      "true {fd}>/dev/null",
      "true &",
      "cat <(:)",
      "coproc true",
      "trap : USR1",
    ],
    ...[
      'eval "umask 077"',
      "c=umask; $c 077",
      '"umask" 077',
      "\\umask 077",
      "uma{sk,sk} -S 2>&- ||",
    ],
    ...["command umask 077", "builtin umask 077", "time umask 077", "! umask 077"],
    ...["f() { umask 077; }; f", "times() { :; }", "progress() { :; }"],
    "mapfile -t -c 1 \\\n -C 'umask 077 #' <<<a",
    ...["POSIXLY_CORRECT=1", "BASH_XTRACEFD=1", "read BASH_SUBSHELL <<<7", "((EPOCH_START++))"],
    ...["printf -v 'BASH_ALIASES[a]' b", "f() { local -gA MAP; local -gx PS4; }; f"],
  ];
  for (const leave of lasting) assert.ok(!await isReused(leave), leave);
});

test("so does one that breaks out of more loops than it has", async () => {
  const jumps = ["break", "continue", "for a in b; do break 2; done", "echo $(break; echo a)"];
  for (const leave of jumps) assert.ok(!await isReused(leave), leave);
});

test("no variable survives that an argument sets through arithmetic", async () => {
  assert.ok(await isReused(": $((ARG_n))", { n: "1 + 1" }));
  for (const n of ["sly=1", "_sly=1", "IFS=1", "PATH[2]=1", "OPTERR=0", "FUNCNEST=9"]) {
    assert.ok(!await isReused(": $((ARG_n))", { n }), n);
  }
});

test("a subshell that is used again reports each failure as its own", async () => {
  await using tool = await load("bash", 'echo "$ARG_n"\n((ARG_n % 7))');
  for (let n = 1; n <= 60; n++) {
    const { result, fault } = await tool.call({ n });
    if (n % 7 === 0) assert.match(fault.traceback, /line 2/);
    else assert.equal(result, n);
  }
});
