# shellcheck shell=bash
# The warm parent of a Bash tool, and what its subshells need. It runs on Bash 3.2.
#
# Scripts often use the low descriptors, so ours are high:
#   193, 194  the two ends of an unlinked file, through which a builtin's output is read
#   195, 196  standard output and error, whatever the tool does with its own
#   197       the channel to the server
#   198, 199  the two ends of an unlinked file, in which a subshell leaves notes for the parent
exec 195>&1 196>&2 197<&3 3<&-

__kiln_project=$PWD __kiln_scratch=$TMPDIR __kiln_path=$PATH
__kiln_id='' __kiln_state='' __kiln_calls=0
declare __kiln_loop __kiln_refused
# Subshells share the channel, so they take turns to call other tools.
__kiln_turn=$TMPDIR/.toolkiln-call
__kiln_ended=0 __kiln_tally=$TMPDIR/.toolkiln-ended
__kiln_files=() __kiln_paths=() __kiln_functions=() __kiln_variables=()

# Runs a standard program, whatever the tool has done to PATH or named its functions. `command`
# will not do: in a background job, Bash 3.2 lets it replace the shell.
__kiln_run() (PATH=$__kiln_path && exec "$@")

# Sets variable $1 to the next $2 bytes of the channel.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 403)); then
  __kiln_take() { IFS= builtin read -r -u 197 -N "$2" "$1"; }
else
  __kiln_take() { IFS= builtin read -r -u 197 -d '' -n "$2" "$1"; }
fi

# Sets the variables of one message: see frame.ts.
__kiln_receive() {
  local LC_ALL=C IFS=' ' header fields field spool=$__kiln_scratch/.toolkiln-message
  __kiln_take header 11 || return
  if [[ $header == q* ]]; then
    __kiln_run head -c $((10#${header:1})) <&197 >|"$spool"
    # shellcheck source=/dev/null
    source "$spool"
    __kiln_run rm "$spool"
    return
  fi
  __kiln_take fields $((10#${header:1}))
  for field in $fields; do
    if [[ $field == *:0 ]]; then
      builtin read -r "${field%:*}" </dev/null || :
    else
      __kiln_take "${field%:*}" "${field#*:}"
    fi
  done
}

# Prints $1 as one line. Splitting is linear, where ${1//...} is not.
__kiln_line() {
  local IFS=$'\n' options=$-
  set -f
  # shellcheck disable=SC2086 # Split at line ends on purpose.
  set -- $1
  [[ $options == *f* ]] || set +f
  IFS=$'\036'
  builtin printf '%s\n' "$*"
}

# Notes that command $3 ended with status $1 on line $2, and how the tool got there.
__kiln_note() {
  [[ $- == *e* ]] || return 0
  local IFS=$'\035' __=$'\037'
  __kiln_line "at $1$__$2$IFS${BASH_LINENO[*]:1:30}$__${BASH_SOURCE[*]:1:31}$__$PWD$__${3:0:500}" >&198
}

__kiln_exit() {
  [[ ${1-} == 0 ]] || __kiln_note "${1-}" "${BASH_LINENO[0]}" "exit ${1-}"
  exit "$@"
}

# In the subshell: waits for a call, and sets the stage for it.
__kiln_begin() {
  local index __kiln_answer __kiln_failed
  unset ARGS "${!ARG_@}"
  __kiln_id=
  # An answer may have come for a call that ended without reading it.
  until [[ $__kiln_id ]]; do __kiln_receive || exit; done
  builtin printf 'id %s %s\n' "$__kiln_id" "$__kiln_calls" >&198
  [[ -z ${__kiln_refused-} ]] || exit 1
  SECONDS=0 RANDOM=$((16#${__kiln_id:0:7}))
  for ((index = 0; index < ${#__kiln_files[@]}; index++)); do
    builtin printf %s "${__kiln_files[index]}" >|"${__kiln_paths[index]}"
  done
}

__kiln_reply() {
  builtin printf %s "$__kiln_id" >&195
  builtin printf %s "$__kiln_id" >&196
  builtin printf '%s %s %s\n' "$1" "$__kiln_id" "$2" >&197
}

# A job that outlives its call while it waits for another tool would read the next call's message.
__kiln_retire_if_calling() { [[ ! -e $__kiln_turn ]] || exit 0; }

# So would one that asks later, as a kept-alive tool's can. It has an older count than the file.
# Bash 3.2 would read `1<>` back as `<>`.
__kiln_count_ended() { builtin printf '%s\n' $((++__kiln_ended)) 9<>"$__kiln_tally" >&9 || :; }
__kiln_outlived() { [[ -e $__kiln_tally && $(<"$__kiln_tally") != "$__kiln_ended" ]]; }

# In a subshell that stays for another call. The parent needs none of its notes so far.
__kiln_stay() {
  __kiln_retire_if_calling
  builtin read -r -d '' -u 199 _ || :
  builtin printf 'ready - %s\n' "${BASHPID-$$}" >&197
}

# Sets __kiln_state to the names of all variables.
__kiln_list() {
  compgen -v -X '__kiln_*' >&193 || return
  IFS= read -r -d '' -u 194 __kiln_state || :
}

# Defines __kiln_look, which adds the values of those that Bash does not change by itself.
__kiln_define_look() {
  local __kiln_name __kiln_values=''
  __kiln_list 2>/dev/null
  for __kiln_name in $__kiln_state FUNCNEST; do
    case $__kiln_name in
      _ | BASHPID | FUNCNAME | LINENO | PIPESTATUS | RANDOM | SRANDOM | SECONDS) ;;
      BASH_ARG[CV] | BASH_COMMAND | BASH_EXECUTION_STRING | BASH_LINENO | BASH_SOURCE) ;;
      BASH_MONOSECONDS | EPOCHREALTIME | EPOCHSECONDS) ;;
      *) __kiln_values+="/\${${__kiln_name}[*]-}" ;;
    esac
  done
  eval "__kiln_look() { __kiln_list && __kiln_state+=\"$__kiln_values\"; }"
}

# Undoes what the script is known to do: see reuse.ts. Fails unless the last look saw the same.
__kiln_restore() {
  set -- "$__kiln_state"
  set +u +o pipefail
  hash -r
  unset -f "${__kiln_functions[@]}"
  unset -v __kiln_entered ARGS "${!ARG_@}" "${__kiln_variables[@]}"
  __kiln_look && [[ $__kiln_state == "$1" ]]
} 2>/dev/null

# In the subshell, when the tool's code has ended with status $1 and no trap is left to run.
__kiln_finish() {
  (($1 == 0)) || exit "$1"
  __kiln_reply result -
  builtin printf 'replied\n' >&198
}

# In the parent. Unless subshell $1 has replied, it replies for it. So the tool is free to `exec`,
# to `exit` and to set traps, and a failure still has its status.
__kiln_watch() {
  local status kind text place='' replied=''
  printf 'ready - %s\n' "$1" >&197
  wait "$1" 2>/dev/null
  status=$? __kiln_id=
  while read -r -u 199 kind text; do
    case $kind in
      id) __kiln_id=${text% *} __kiln_calls=${text#* } place='' replied='' ;;
      at) place=$text ;;
      replied) replied=1 ;;
    esac
  done
  [[ $__kiln_id ]] || exit "$status"
  [[ -z $replied ]] || return 0
  echo >&197 # Ends any line that the subshell left open.
  if ((status == 0)); then __kiln_reply result -; else __kiln_reply error "$status $place"; fi
}

# progress DONE [TOTAL] [MESSAGE]
progress() {
  __kiln_line "progress $__kiln_id ${1-}"$'\037'"${2-}"$'\037'"${3-}" >&197
}

# call NAME [JSON]: prints the other tool's result as JSON.
call() {
  local options=$- __kiln_answer __kiln_failed
  set -C
  until { true >"$__kiln_turn"; } 2>/dev/null; do __kiln_run sleep 0.01; done
  [[ $options == *C* ]] || set +C
  if __kiln_outlived; then
    __kiln_failed=1 __kiln_answer="call: the call that started this job has ended."
  else
    __kiln_line "call $__kiln_id ${1-}"$'\037'"${2-}" >&197
    __kiln_receive
  fi
  __kiln_run rm "$__kiln_turn"
  if [[ $__kiln_failed ]]; then
    builtin printf '%s\n' "$__kiln_answer" >&2
    return 1
  fi
  builtin printf '%s\n' "$__kiln_answer"
}

# image [FILE] [MIME_TYPE]: prints a result that is an image. Without FILE, reads standard input.
image() {
  local data type=${2-}
  if [[ ${1:--} == - ]]; then
    data=$(set -o pipefail && __kiln_run base64 | __kiln_run tr -d '\n') || return
  else
    image - "$type" <"$1"
    return
  fi
  case $type:${data:0:8} in
    :iVBORw0K) type=image/png ;;
    :/9j/*) type=image/jpeg ;;
    :R0lGOD*) type=image/gif ;;
    :UklGR*) type=image/webp ;;
    :PHN2Z* | :PD94bW*) type=image/svg+xml ;;
    :*)
      echo "image: not a PNG, JPEG, GIF, WebP or SVG image. Give its MIME type as well." >&2
      return 1
      ;;
  esac
  # shellcheck disable=SC2016 # $content is a key.
  builtin printf '{"$content":[{"type":"image","mimeType":"%s","data":"%s"}]}\n' "$type" "$data"
}

# The tool is evaluated from line 1 of a file that has the tool's own relative path. That gives it
# the right BASH_SOURCE and line numbers, with no file to write for each call.
__kiln_enter_scratch() {
  cd "$__kiln_scratch" || exit
  [[ $0 != ./*/* ]] || __kiln_run mkdir -p "${0%/*}"
  printf %s "$__kiln_loop" >"$0"
}

__kiln_leave_scratch() {
  local top=${0#./}
  # shellcheck disable=SC2094 # One end writes and the other reads.
  exec 198>>.toolkiln-notes 199<.toolkiln-notes 193>>.toolkiln-names 194<.toolkiln-names
  __kiln_run rm -r .toolkiln-notes .toolkiln-names "./${top%%/*}"
  cd "$__kiln_project" || exit
  unset OLDPWD
}

__kiln_receive || exit
__kiln_enter_scratch
if ((BASH_VERSINFO[0] < 4)); then
  # There, each return from a function that came from no file drops an item of BASH_SOURCE.
  declare -f >.toolkiln-notes
  # shellcheck source=/dev/null
  source ./.toolkiln-notes
  : >.toolkiln-notes
fi
# shellcheck source=/dev/null
source "$0"
