#!/usr/bin/env bash
# Installs what the checks and tests need: Debian's packages for the system, the rest under $1.
set -euo pipefail
work=$1

packages=(curl git nginx openssl procps python3-venv rubocop ruby shellcheck sqlite3 tzdata
  util-linux)
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-upgrade \
  "${packages[@]}" >/dev/null

mkdir -p "$work/private/bin"
npm install --silent --no-audit --no-fund --prefix "$work/private/npm" deno@2.9.6
cp "$work"/private/npm/node_modules/@deno/linux-*-glibc/deno "$work/private/bin/"

micromamba create --quiet --yes --prefix "$work/private/conda" --channel conda-forge \
  actionlint python=3.14
ln -s "$work/private/conda/bin/actionlint" "$work/private/bin/"

# Debian's own Python, as one under root's home is closed to the unprivileged run.
/usr/bin/python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --requirement .ci/requirements.txt
"$work/venv/bin/pip" download --quiet --only-binary :all: --dest "$work/wheels" matplotlib

deno install --quiet --frozen
deno install --quiet --config tests/long/conformance/suites.json
deno --version
