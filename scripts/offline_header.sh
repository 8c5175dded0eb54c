#!/bin/sh
# This is toolkiln. Deno and the program follow this header as a gzipped tar file, which the first
# start unpacks into the user's cache. Later starts run only shell built-ins before exec.
# shellcheck disable=SC3067 # dash, bash, zsh and BusyBox all have test -O.

toolkiln_digest=@DIGEST@

toolkiln_fail() {
  printf 'toolkiln: %s\n' "$1" >&2
  exit 2
}

toolkiln_ready() {
  [ -O "$1" ] && [ -x "$1/$toolkiln_digest/deno" ] && [ -s "$1/$toolkiln_digest/bundle/main/main.js" ]
}

# Code is run from this folder, so it must be one that no other user made or can change.
toolkiln_claim() {
  mkdir -p "$1" 2>/dev/null && [ ! -L "$1" ] && [ -O "$1" ] && chmod 700 "$1" 2>/dev/null
}

toolkiln_unpack() {
  draft=$(mktemp -d "$1/unpacking.XXXXXX") || exit 2
  trap 'rm -rf "$draft"' EXIT
  trap 'exit 2' HUP INT TERM
  mkdir "$draft/$toolkiln_digest" "$draft/damaged" || exit 2
  tail -n +@FIRST_LINE@ "$toolkiln_file" | (cd "$draft/$toolkiln_digest" && tar -xozf -) ||
    toolkiln_fail "Cannot unpack into $1: the disk is full, or $toolkiln_file is cut short."
  "$draft/$toolkiln_digest/deno" --version </dev/null >/dev/null ||
    toolkiln_fail "This build needs @TARGET@, and a cache that may hold programs (XDG_CACHE_HOME)."
  if [ -e "$1/$toolkiln_digest" ] && ! toolkiln_ready "$1"; then
    mv "$1/$toolkiln_digest" "$draft/damaged/" 2>/dev/null
  fi
  # This rename is atomic. It fails harmlessly if another start unpacked the same build first.
  mv "$draft/$toolkiln_digest" "$1/" 2>/dev/null || toolkiln_ready "$1" ||
    toolkiln_fail "Cannot replace $1/$toolkiln_digest. Remove it, then try again."
}

case $0 in
  /*) toolkiln_file=$0 ;;
  *) toolkiln_file=$PWD/${0#./} ;;
esac
case ${XDG_CACHE_HOME-} in
  /*) toolkiln_cache=$XDG_CACHE_HOME/toolkiln ;;
  *) toolkiln_cache=${HOME:-/dev/null}/.cache/toolkiln ;;
esac

if ! toolkiln_ready "$toolkiln_cache"; then
  toolkiln_cache=$(
    PATH=/usr/bin:/bin:$PATH
    umask 077
    for folder in "$toolkiln_cache" "${TMPDIR:-/tmp}/toolkiln-cache-$(id -u)"; do
      toolkiln_claim "$folder" || continue
      toolkiln_ready "$folder" || toolkiln_unpack "$folder"
      cd "$folder" && pwd
      exit
    done
    toolkiln_fail "Cannot unpack into $toolkiln_cache. Set XDG_CACHE_HOME to a folder of your own."
  ) || exit 2
fi

# Deno would load what NODE_OPTIONS names, and put a node of its own on PATH. DENO_DIR holds V8's
# code cache.
unset NODE_OPTIONS
TOOLKILN_OFFLINE_FILE=$toolkiln_file DENO_DIR=$toolkiln_cache/$toolkiln_digest/cache \
  DENO_NO_UPDATE_CHECK=1 DENO_DISABLE_NODE_SHIM=1 \
  exec "$toolkiln_cache/$toolkiln_digest/deno" run -A @FLAGS@ \
  "$toolkiln_cache/$toolkiln_digest/bundle/main/main.js" "$@"
