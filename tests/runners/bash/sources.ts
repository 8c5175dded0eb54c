const FINE = `[[ -z $ARG_fine ]] || { echo 1; exit; }`;

/** The tools of the shared suite. Python's table says what each must do. */
export const sources = {
  awaits: `main() { sleep 0.01 & wait; echo $((ARG_n * ARG_n)); }`,
  runsOnce: `#!/bin/bash
main() {
  echo ran >&2
  echo 1
}
main "$@"
`,
  twoEntries: `main() { echo 1; }
other() { echo 2; }
main "$@"
`,
  badSyntax: `main() {
  echo 1 | | cat
}
`,
  readsNote: `cat note.txt`,
  importsLocal: {
    source: `source "$(dirname "\${BASH_SOURCE[0]}")/maths.sh"
main() { double "$ARG_n"; }`,
    path: "tools/tool.sh",
    files: { "tools/maths.sh": "double() { echo $((2 * $1)); }" },
  },
  readsStdin: `printf '{"read": "%s"}' "$(cat)"`,
  reportsProgress: `progress 1; progress 2 4 'half "way"'; echo 1`,
  callsOther: `main() { call other "$1"; }`,

  echoes: `main() { printf %s "$1"; }`,
  returnsText: `printf %s "$ARG_text"`,
  factorial: `digits=(1)
for ((n = 2; n <= ARG_n; n++)); do
  carry=0
  for ((i = 0; i < \${#digits[@]} || carry; i++)); do
    carry=$((carry + \${digits[i]:-0} * n))
    digits[i]=$((carry % 1000000000)) carry=$((carry / 1000000000))
  done
done
printf %d "\${digits[i - 1]}"
for ((i -= 2; i >= 0; i--)); do printf %09d "\${digits[i]}"; done
`,
  returnsNothing: { notApplicable: "Printing nothing is the empty text." },
  prints: `echo printed >&2; printf raw >&2; echo 1`,
  printsBadByte: String.raw`printf 'a\377b' >&2`,
  returnsBad: { notApplicable: "What is not JSON is text." },

  throws: `main() {
  echo before >&2
  ls missing
}
`,
  exits: `${FINE}; exit 3`,
  killsItself: `${FINE}; exec sh -c 'kill -9 $$'`,
  spins: `${FINE}; progress 1; while :; do :; done`,
  recurses: `main() { ${FINE}; main; }`,
  hoards: `${FINE}
printf -v block %10000000s ''
for ((i = 0; i < 60; i++)); do hoard[i]=$block; done
sleep 20
`,
  floods: `${FINE}; head -c 300000000 /dev/zero >&2`,
  forks: `${FINE}; for ((i = 0; i < 150; i++)); do sleep 20 & done; sleep 20`,

  remembers: `count=0
main() {
  count=$((count + 1))
  [[ -e $TMPDIR/left ]] && file=true || file=false
  echo "{\\"count\\": $count, \\"global\\": \${LEFT:-false}, \\"file\\": $file}"
  export LEFT=true
  : >"$TMPDIR/left"
}
`,
  patches: `echo '{"patched": false}'
echo() { printf '{"patched": true}'; }
`,
  leavesTimer: `if $ARG_leave; then { sleep 0.3; echo late >&2; } & else sleep 0.15; fi; echo 1`,
  leavesChild: `sleep 60 & echo $!`,
  draws: `echo $((RANDOM << 15 | RANDOM))`,
};
