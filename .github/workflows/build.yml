name: Build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The older Ubuntu, so that the binaries need no newer glibc than 2.35.
          - { target: linux-x64, runner: ubuntu-22.04, script: test }
          - { target: linux-arm64, runner: ubuntu-22.04-arm, script: 'test:portable' }
          - { target: darwin-arm64, runner: macos-15, script: 'test:portable' }
          - { target: darwin-x64, runner: macos-15-intel, script: 'test:portable' }
          - { target: win32-x64, runner: windows-2022, script: 'test:portable' }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - name: Put Node 24 on PATH for DSH, behind the Node that runs the tests
        if: matrix.script == 'test'
        uses: actions/setup-node@v5
        with: { node-version: 24, package-manager-cache: false }
      - uses: actions/setup-node@v5
        with: { node-version: 26, package-manager-cache: false }
      - run: rustup toolchain install 1.100.1 --profile minimal --component clippy,rustfmt
      - run: rustup default 1.100.1
      - if: matrix.script == 'test'
        run: sudo apt-get update && sudo apt-get install -y libgtk-3-0 libnss3 libasound2 libgbm1 xvfb xauth strace
      - name: Link the C runtime statically, so that users need no Visual C++ Redistributable
        if: runner.os == 'Windows'
        shell: bash
        run: echo 'RUSTFLAGS=-Ctarget-feature=+crt-static' >> "$GITHUB_ENV"
      - run: npm run ${{ matrix.script }}
      - name: Archive the binaries, as an artifact would lose their executable bit
        run: tar -cf ${{ matrix.target }}.tar prebuilds/${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with: { name: 'prebuilds-${{ matrix.target }}', path: '${{ matrix.target }}.tar', if-no-files-found: error }

  tarball:
    needs: test
    runs-on: ubuntu-22.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 26, package-manager-cache: false }
      - run: rustup toolchain install 1.100.1 --profile minimal && rustup default 1.100.1
      - run: npm run build
      - uses: actions/download-artifact@v5
        with: { pattern: 'prebuilds-*', merge-multiple: true }
      - name: Put the tested binaries in place, and pack
        run: |
          for target in linux-x64 linux-arm64 darwin-arm64 darwin-x64 win32-x64; do tar -xf "$target.tar"; done
          npm pack
          test "$(tar -tzf codex-host-*.tgz | grep -c '^package/prebuilds/')" = 10
      - uses: actions/upload-artifact@v4
        with: { name: codex-host, path: codex-host-*.tgz, if-no-files-found: error }
