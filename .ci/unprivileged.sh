#!/usr/bin/env bash
# Runs tests/e2e against a copy of the binary $2, as nobody, with no Node, Deno or checkout in its
# reach. Start it as root in a mount namespace of its own. $1 is the folder that .ci/run set up.
set -euo pipefail
work=$1
checkout=$PWD

mkdir -p "$work/elsewhere" "$work/private/checkout"
install -m 755 "$2" "$work/elsewhere/toolkiln"
install -d -o nobody -m 700 "$work/home"

# The tests share the product's user, so that it owns their scratch files, and have one capability
# with which to reach the private folder. The product starts without it.
cat >"$work/elsewhere/start" <<END
#!/bin/sh
exec $work/elsewhere/drop $work/elsewhere/toolkiln "\$@"
END
cat >"$work/elsewhere/drop" <<'END'
#!/bin/sh
exec /usr/bin/setpriv --inh-caps=-all --ambient-caps=-all "$@"
END
chmod 755 "$work/elsewhere/start" "$work/elsewhere/drop"

as_nobody() {
  setpriv --reuid=nobody --regid=nogroup --clear-groups --securebits=+no_setuid_fixup \
    --inh-caps=-all,+dac_override --ambient-caps=+dac_override \
    env HOME="$work/home" XDG_CACHE_HOME="$work/home/cache" \
    TOOLKILN_BINARY="$work/elsewhere/start" "$@"
}

# Covers every copy of these programs on PATH, and shows that the product could start none.
hide() {
  local program
  while read -r program; do
    program=$(readlink -f "$program")
    [[ $program == "$work"/private/* || ! -f $program ]] || mount --bind /dev/null "$program"
  done < <(type -ap "$@")
  for program; do
    if as_nobody "$work/elsewhere/drop" env "$program" --version >/dev/null 2>&1; then
      echo "$program is still in the product's reach." >&2
      exit 1
    fi
  done
}

mount --bind "$checkout" "$work/private/checkout"
cd "$work/private/checkout"
mount -t tmpfs -o ro tmpfs "$checkout"
if as_nobody "$work/elsewhere/drop" env cat "$PWD/main.ts" >/dev/null 2>&1; then
  echo "The checkout is still in the product's reach." >&2
  exit 1
fi

status=0
hide node deno npm
as_nobody "$work/private/bin/deno" test -A --no-check tests/e2e || status=1
hide python3 ruby
as_nobody "$work/private/bin/deno" test -A --no-check --filter "no other runtime" \
  tests/e2e/binary_test.ts || status=1
exit "$status"
