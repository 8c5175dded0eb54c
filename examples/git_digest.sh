#!/usr/bin/env bash

recent() {
  git -c core.quotePath=false log --no-merges --since="${ARG_days:-7} days ago" "$@"
}

# The ten commonest lines of its input, each with its count.
tally() {
  sort | uniq -c | sort -k1,1nr -k2 | sed -n '1,10s/^ *\([0-9]*\) \(.*\)/- \2 (\1)/p'
}

main() {
  local commits
  commits=$(recent --max-count=50 --format='- %h %s')
  if [ -z "$commits" ]; then
    echo "No commits in the last ${ARG_days:-7} days."
    return
  fi
  printf '## Latest commits\n\n%s\n' "$commits"
  printf '\n## Authors\n\n'
  recent --format='%an' | tally
  printf '\n## Files changed most often\n\n'
  recent --format= --name-only | tally
}
