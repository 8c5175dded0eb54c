name: Release

on:
  push:
    tags: ["v*"]
  # Builds and tests, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.file }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            file: toolkiln-linux-x86_64
          - runner: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            file: toolkiln-linux-aarch64
          - runner: macos-15-intel
            target: x86_64-apple-darwin
            file: toolkiln-darwin-x86_64
          - runner: macos-15
            target: aarch64-apple-darwin
            file: toolkiln-darwin-arm64
          - runner: windows-2025
            target: x86_64-pc-windows-msvc
            file: toolkiln-windows-x86_64.exe
    env:
      TOOLKILN_BINARY: ${{ github.workspace }}/dist/${{ matrix.file }}
    steps:
      - name: Keep line ends as committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v7
        with:
          node-version-file: .node-version
      - name: Install what the tests need
        run: |
          python -m pip install --requirement .ci/requirements.txt
          deno install --frozen
      - name: Install Ruby and nginx
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y ruby nginx
      - name: Compile
        run: |
          deno task build --target ${{ matrix.target }} --output "$TOOLKILN_BINARY" \
            --notices dist/NOTICES.txt
      - name: Check the version against the tag
        if: github.ref_type == 'tag'
        run: test "$("$TOOLKILN_BINARY" --version)" = "toolkiln ${GITHUB_REF_NAME#v}"
      - name: Run the end-to-end suite on this binary
        run: |
          # With CI set, a test fails when a program that it needs is missing. Only Linux has all.
          [ "$RUNNER_OS" = Linux ] || unset CI
          deno task test tests/e2e
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.file }}
          path: |
            dist/${{ matrix.file }}
            dist/NOTICES.txt
          if-no-files-found: error

  publish:
    needs: build
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: release
          merge-multiple: true
      - name: Publish with checksums
        working-directory: release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum toolkiln-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
