# shellcheck shell=bash
# A call's Bash sources this on the first line of the tool's script, with the project in $1. See
# parent.sh for the descriptors. It runs on Bash 3.2.

cd "$1" || builtin exit
unset OLDPWD
# Without a limit, endless recursion runs for many seconds and ends in a crash with no message.
FUNCNEST=2000

__kiln_scratch=$TMPDIR __kiln_path=$PATH __kiln_id=''
declare __kiln_refused
# Subshells share the channel, so whichever makes this file may call another tool.
__kiln_lock=$TMPDIR/.toolkiln-call
# A kept-alive tool counts its finished calls here. A job with an older count has outlived its call.
__kiln_finished=0 __kiln_counter=$TMPDIR/.toolkiln-finished

# Runs a standard program, whatever the tool has done to PATH or named its functions. `command`
# will not do: in a background job, Bash 3.2 lets it replace the shell.
__kiln_run() (PATH=$__kiln_path && exec "$@")

# Sets the variables of one message from the server. protocol/frame.ts describes both forms.
__kiln_receive() {
  local LC_ALL=C IFS=' ' header fields field spool=$__kiln_scratch/.toolkiln-message
  local -a counted=(-N)
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 403)) || counted=(-d '' -n)
  builtin read -r -u 197 "${counted[@]}" 11 header || return
  if [[ $header == q* ]]; then
    __kiln_run head -c $((10#${header:1})) <&197 >|"$spool"
    # shellcheck source=/dev/null
    source "$spool"
    __kiln_run rm "$spool"
    return
  fi
  builtin read -r -u 197 "${counted[@]}" $((10#${header:1})) fields
  # shellcheck disable=SC2206 # Split at spaces on purpose.
  local -a list=($fields)
  IFS=''
  for field in "${list[@]}"; do
    if [[ $field == *:0 ]]; then
      builtin read -r "${field%:*}" </dev/null || :
    else
      builtin read -r -u 197 "${counted[@]}" "${field#*:}" "${field%:*}"
    fi
  done
}

# Prints $1 as one line. Splitting takes linear time, where ${1//...} does not.
__kiln_line() {
  local IFS=$'\n' options=$-
  set -f
  # shellcheck disable=SC2086 # Split at line ends on purpose.
  set -- $1
  [[ $options == *f* ]] || set +f
  IFS=$'\036'
  builtin printf '%s\n' "$*"
} 2>/dev/null

# Notes for the traceback that command $3 ended with status $1 on line $2, and how it was reached.
__kiln_note() {
  # Without `set -e` the script goes on, so only `exit` is sure to be its end.
  [[ $- == *e* || $3 == exit\ * ]] || return 0
  local IFS=$'\035' __=$'\037'
  __kiln_line "at $1$__$2$IFS${BASH_LINENO[*]:1:30}$__${BASH_SOURCE[*]:1:31}$__$PWD$__${3:0:500}" >&198
} 2>/dev/null

# Waits for a call, and sets the variables of its arguments.
__kiln_begin() {
  local __kiln_answer __kiln_failed
  builtin printf 'ready - %s\n' "$$" >&197
  __kiln_id=
  # An answer may have come for a call that ended without reading it.
  until [[ $__kiln_id ]]; do __kiln_receive || builtin exit; done
  builtin printf 'id %s\n' "$__kiln_id" >&198
  [[ -z ${__kiln_refused-} ]] || builtin exit 1
  __kiln_marked || :
  SECONDS=0
}

# Succeeds if descriptor 193 was written to since this was last asked. The entry point records its
# runs there, because a variable would be lost where it runs in a subshell.
__kiln_marked() {
  local marks
  builtin read -r -d '' -u 194 marks || [[ $marks ]]
}

# Follows the script's last line, and keeps its status $1. If no EXIT trap is left to run, it replies
# at once, because the parent could do so only after this process has been torn down.
__kiln_finish() {
  (($1 == 0)) || return "$1"
  __kiln_marked || :
  builtin trap -p EXIT >&193
  ! __kiln_marked || return 0
  builtin printf %s "$__kiln_id" >&195
  builtin printf %s "$__kiln_id" >&196
  builtin printf 'result %s -\n' "$__kiln_id" >&197
  builtin printf 'replied\n' >&198
}

# Ends a call of a kept-alive tool, whose code had status $1, and waits for the next.
__kiln_next() {
  (($1 == 0)) || builtin exit "$1"
  builtin printf %s "$__kiln_id" >&195
  builtin printf %s "$__kiln_id" >&196
  # Bash 3.2 would read `1<>` back as `<>`.
  builtin printf '%s\n' $((++__kiln_finished)) 9<>"$__kiln_counter" >&9 || :
  builtin printf 'result %s -\n' "$__kiln_id" >&197
  builtin read -r -d '' -u 199 _ || :
  # A job that still waits for another tool would read the next call's message.
  [[ ! -e $__kiln_lock ]] || builtin exit 0
  unset ARGS "${!ARG_@}"
  __kiln_begin
} 2>/dev/null

# The builtin sets off no ERR trap, so this notes the line itself.
exit() {
  {
    local __kiln_status=$?
    [[ ${1:-0} == 0 ]] || __kiln_note "$1" "${BASH_LINENO[0]}" "exit $1"
    # A bare `exit` takes its status from $?.
    (($# > 0)) || { (builtin exit "$__kiln_status") && :; }
  } 2>/dev/null && :
  builtin exit "$@"
}

# progress DONE [TOTAL] [MESSAGE]
progress() {
  __kiln_line "progress $__kiln_id ${1-}"$'\037'"${2-}"$'\037'"${3-}" >&197
}

# call NAME [JSON]: prints the other tool's result as JSON.
call() {
  local options=$- __kiln_answer __kiln_failed
  set -C
  until { true >"$__kiln_lock"; } 2>/dev/null; do __kiln_run sleep 0.01; done
  [[ $options == *C* ]] || set +C
  if [[ -e $__kiln_counter && $(<"$__kiln_counter") != "$__kiln_finished" ]]; then
    __kiln_failed=1 __kiln_answer="call: the call that started this job has ended."
  else
    __kiln_line "call $__kiln_id ${1-}"$'\037'"${2-}" >&197
    __kiln_receive
  fi
  __kiln_run rm "$__kiln_lock"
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
