#!/usr/bin/env bash
# Installs what the checks and tests need: Debian's packages for the system, the rest under $1.
set -euo pipefail
work=$1

if [[ $(node --version) != v$(<.node-version).* ]]; then
  echo "The tests need Node $(<.node-version), and this is $(node --version)." >&2
  exit 1
fi

packages=(chromium curl dbus-daemon git gnome-keyring jq libsecret-tools nginx openssl postgresql
  procps python3.11-venv rubocop ruby shellcheck sqlite3 tzdata util-linux)
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-upgrade \
  "${packages[@]}" >/dev/null

mkdir -p "$work/private/bin"
npm install --silent --no-audit --no-fund --prefix "$work/private/npm" deno@2.9.6
cp "$work"/private/npm/node_modules/@deno/linux-*-glibc/deno "$work/private/bin/"

# The machine's own Python may be under root's home, which the unprivileged run cannot enter.
micromamba create --quiet --yes --prefix "$work/conda" --channel conda-forge \
  actionlint "python=$(<.python-version)"
ln -s "$work/conda/bin/actionlint" "$work/private/bin/"

"$work/conda/bin/python3" -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --requirement .ci/requirements.txt
for version in "$(<.python-version)" 3.11; do
  "$work/venv/bin/pip" download --quiet --only-binary :all: --python-version "$version" \
    --dest "$work/wheels" matplotlib
done

# The protocol's reference servers, which tools call in the long tests.
npm install --silent --no-audit --no-fund --prefix "$work/servers/npm" \
  @modelcontextprotocol/server-{everything,filesystem}@2026.8.31
/usr/bin/python3.11 -m venv "$work/servers/pypi"
"$work/servers/pypi/bin/pip" install --quiet mcp-server-time==2026.10.19

deno install --quiet --frozen
deno install --quiet --frozen --config tests/long/conformance/suites.json
deno --version
python3 --version
node --version
