# shellcheck shell=bash
# The first process of a Bash tool. It starts a new Bash ahead of each call, and reports how that
# one ended. A subshell would be cheaper, but its $$ would be this process. It runs on Bash 3.2.
#
# Scripts often use the low descriptors, so the ones that a call inherits are high:
#   192       a pipe that stays open while any process of the call lives
#   193, 194  the two ends of an unlinked file, which records that the entry point has run
#   195, 196  standard output and error, whatever the tool does with its own
#   197       the channel to the server
#   198, 199  the two ends of an unlinked file, in which a call leaves notes for this process

serve() {
  local code=$1 script=$2 calls=$3 waits_for_all=$4 project=$PWD
  exec 195>&1 196>&2 197<&3 3<&-
  cd "$TMPDIR" || exit
  # shellcheck disable=SC2094 # One end writes and the other reads.
  exec 198>>.notes 199<.notes 193>>.entered 194<.entered
  rm .notes .entered
  # From here, $0 and BASH_SOURCE are the script's path in the project. The prelude changes folder.
  cd "$code/project" || exit
  # `kill 0` signals the whole process group, and this process must live to report the call.
  trap : HUP INT QUIT TERM USR1 USR2
  SHLVL=0

  # Bash would report a killed child on standard error, which is the tool's logs.
  exec 2>/dev/null
  set -- "$BASH" --noprofile --norc "$script" "$project" "$code/prelude.sh"
  while ((calls-- > 0)); do
    if [[ $waits_for_all ]]; then
      _=$(exec "$@" 192>&1 >&195 2>&196)
    else
      "$@" 2>&196
    fi
    report $?
    # A job that still waits for another tool would read the next call's message.
    [[ ! -e $TMPDIR/.toolkiln-call ]] || exit 0
  done
}

# Replies for the Bash that ended with status $1. So a tool is free to `exec`, `exit` and set traps.
report() {
  local kind text id='' place=''
  while read -r -u 199 kind text; do
    case $kind in
      id) id=$text place='' ;;
      at) place=$text ;;
      replied) return ;;
    esac
  done
  [[ $id ]] || exit "$1"
  printf %s "$id" >&195
  printf %s "$id" >&196
  # The first line end closes any line that the call left open.
  if (($1 == 0)); then
    printf '\nresult %s -\n' "$id" >&197
  else
    printf '\nerror %s %s %s\n' "$id" "$1" "$place" >&197
  fi
}

serve "$@"
