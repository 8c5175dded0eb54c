import { parseExact } from "../../../lib/json/exact.ts";
import { resultOf } from "../../../runners/printed_result.ts";
import { compareWithFresh } from "../../runners/differential/compare.ts";

const variablesOf = (args) =>
  Object.entries(args).map(([key, value]) => `ARG_${key}='${value}'; `).join("");

const reference = {
  command: ["bash", "-e"],
  file: "tool.sh",
  script: (source, args) => variablesOf(args) + source,
  resultOf: (stdout) => parseExact(resultOf(stdout).json),
};

/** Programs are written with `%{`, as `${` has a meaning in a template. */
const sh = ({ raw }) => raw[0].replaceAll("%{", "${");
const words = [{ word: "pear" }, { word: "" }, { word: "a b*" }];
const table = { "t.csv": "name,n\nb,2\na,10\nb,3\n" };

compareWithFresh("bash", reference, {
  "a counter in a variable": sh`count=$((%{count:-0} + 1)); echo $count`,
  "a counter in a file": sh`n=$(cat n 2>/dev/null || echo 0); echo $((n + 1)) | tee n`,
  "an optional argument": { source: sh`echo "%{ARG_word-none}"`, calls: [...words, {}] },
  "the JSON in $1": { source: sh`printf '%s' "$1"`, calls: words },
  "string operators": {
    source: sh`w=$ARG_word; echo "%{w^^} %{#w} %{w/a/_} %{w:1}"`,
    calls: words,
  },
  "leading spaces": sh`printf ' M a\n?? b \n\n'`,
  "arrays": sh`declare -A m=([a]=1); m[b]+=x; l+=(1 2); echo "%{m[b]} %{#l[@]}"`,
  "awk, sort and uniq": {
    source: sh`awk -F, 'NR > 1 { print $1 }' t.csv | sort | uniq -c`,
    files: table,
  },
  "a read loop": {
    source: sh`while IFS=, read -r a b; do echo "$b $a"; done <t.csv`,
    files: table,
  },
  "sed in place": { source: sh`sed -i 's/b/bb/' t.csv; cat t.csv`, files: table },
  "mapfile from a process": sh`mapfile -t l < <(seq 3); echo "%{l[*]}"`,
  "diff of two processes": sh`diff <(seq 3) <(seq 2 4) || :`,
  "output through tee": sh`exec > >(sleep 0.02; tee -a log); echo one; echo two`,
  "a file written by a process": sh`seq 3 | tee >(sleep 0.02; sort -r >>sorted) >/dev/null`,
  "here-documents": "cat <<END >note\n$((1 + 1))\nEND\ncat <<'END' - note\n$HOME\nEND",
  "named streams": { source: sh`echo a >/dev/stderr; echo b >/dev/stdout`, logs: true },
  "its own descriptors": sh`exec 3>>a 4<a {fd}>b; echo x >&3; echo y >&$fd; cat <&4`,
  "globs":
    sh`shopt -s nullglob globstar; l=(**/*.txt); mkdir -p d; : >d/%{#l[@]}.txt; echo %{l[@]}`,
  "a changed folder": sh`echo "%{OLDPWD-none}"; mkdir -p d; cd d; basename "$PWD"`,
  "umask and modes": sh`umask; touch a; umask 077; touch b; ln -sf a c`,
  "shell options": sh`shopt -po noglob || :; shopt -p | cksum; set -f; shopt -s nocasematch`,
  "aliases": "shopt -s expand_aliases\ntype -t hi || :\nalias hi='echo hi'\nhi",
  "getopts": sh`set -- -a -b 2 x; while getopts ab: o; do echo "$o %{OPTARG-}"; done; echo $OPTIND`,
  "a match": sh`echo "%{BASH_REMATCH[1]-}"; [[ v1.10 =~ v(.*) ]]; echo "%{BASH_REMATCH[1]}"`,
  "seeded random numbers": sh`RANDOM=4; echo $RANDOM $RANDOM`,
  "a temporary folder and its trap": sh`d=$(mktemp -d); trap 'rm -r "$d"; echo gone' EXIT; echo a`,
  "a TERM trap": sh`trap 'echo trapped' TERM; kill $$; echo after`,
  "an INT trap": sh`trap 'echo trapped; exit 0' INT; kill -INT $$; echo after`,
  "a child that signals the script": sh`trap 'echo got' USR1; sh -c "kill -USR1 $$"; echo after`,
  "a watchdog": sh`trap 'echo late; exit 0' ALRM; (kill -ALRM $$) & while :; do sleep 0.01; done`,
  "a signal with no trap": { source: sh`echo a >a; kill $$; echo b >b`, fails: true },
  "process ids":
    sh`echo $(($$ == BASHPID)) $BASH_SUBSHELL $SHLVL; sh -c "echo \$((\$PPID == $$))"; :`,
  "a name made from $$": sh`mkdir "$TMPDIR/job.$$"; ls "$TMPDIR" | wc -l`,
  "a stale lock":
    sh`[[ -s $TMPDIR/pid ]] && echo busy; echo $$ >"$TMPDIR/pid"; kill -0 $$; echo ran`,
  "an ERR trap": sh`set +e; trap 'echo "failed $LINENO"' ERR; f() { false; }; f; echo end`,
  "an EXIT trap that sees the status": {
    source: sh`trap 'echo $? >>status' EXIT; f() { exit "$ARG_n"; }; f`,
    calls: [{ n: 3 }, { n: 0 }, { n: 4 }],
    fails: true,
  },
  "a bare exit": {
    source: sh`trap 'echo $? >>status; exit' EXIT; ((ARG_n)) || exit; echo ok`,
    calls: [{ n: 1 }, { n: 0 }, { n: 1 }],
    fails: true,
  },
  "pipefail": { source: sh`set -euo pipefail; echo a >a; false | cat; echo b >b`, fails: true },
  "PIPESTATUS": sh`set +e; false | true | (exit 3); echo "%{PIPESTATUS[*]}"`,
  "a pipe that closes early": sh`yes | head -2; echo "%{PIPESTATUS[0]}"`,
  "parallel jobs": sh`for n in 1 2 3; do (echo $n >$n; exit $n) & p+=($!); done
for n in "%{p[@]}"; do wait $n || echo $?; done; jobs`,
  "a coprocess": sh`coproc cat; echo hi >&"%{COPROC[1]}"; read -r l <&"%{COPROC[0]}"; echo $l`,
  "an exported function":
    sh`f() { echo "<$1>"; exit 0; }; export -f f; seq 2 | xargs -n1 bash -c 'f $0'`,
  "a sourced settings file": {
    source: sh`echo "%{STAGE-}"; set -a; . ./.env; set +a; printenv STAGE; echo STAGE=b >.env`,
    files: { ".env": "STAGE=a\n" },
  },
  "a granted variable": { source: sh`echo $STAGE; export STAGE=x`, env: { STAGE: "test" } },
  "a test for being sourced": sh`main() { echo ran | tee -a log; }
(return 0 2>/dev/null) && echo sourced || main`,
  "main behind a guard": sh`main() { echo "%{FUNCNAME[*]}" >>log; }
[[ %{BASH_SOURCE[0]} != "$0" ]] || main "$@"`,
  "main in a wrapper's pipeline": sh`main() { echo ran; }; run() { main | tee -a log; }; run`,
  "main that fails without -e": {
    source: sh`set +e; main() { return 3; }; main "$@"`,
    fails: true,
  },
  "deep recursion": sh`f() { (($1)) && f $(($1 - 1)) || :; }; f 500; echo done`,
  "exec": sh`echo a; exec sed s/a/b/ <<<a`,
  "tar and gzip": {
    source:
      sh`tar -czf "$TMPDIR/a.tgz" t.csv; mkdir -p out; tar -xzf "$TMPDIR/a.tgz" -C out; ls out`,
    files: table,
  },
  "date in a zone": sh`date -ud @0 +%H; export TZ=Asia/Tokyo; date -d @0 +%H; printf '%(%H)T' 0`,
  "the user's Node": { source: "node -v", run: ["node"] },
  "the user's Node beside other grants": { source: "node -v; git --version", run: ["git", "node"] },
});
