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
          - { target: linux-x64, runner: ubuntu-24.04, script: test, sysroot: linux-64 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm, script: 'test:portable', sysroot: linux-aarch64 }
          - { target: darwin-arm64, runner: macos-15, script: test }
          - { target: darwin-x64, runner: macos-15-intel, script: test }
          - { target: win32-x64, runner: windows-2025, script: test }
          - { target: win32-arm64, runner: windows-11-arm, script: test }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - name: Put Node 24 on PATH for DSH, behind the Node that runs the tests
        if: matrix.target == 'linux-x64'
        uses: actions/setup-node@v5
        with: { node-version: 24, package-manager-cache: false }
      - uses: actions/setup-node@v5
        with: { node-version: 26, package-manager-cache: false }
      - run: rustup toolchain install 1.100.1 --profile minimal --component clippy,rustfmt
      - run: rustup default 1.100.1
      - if: matrix.target == 'linux-x64'
        run: sudo apt-get update && sudo apt-get install -y libgtk-3-0t64 libnss3 libasound2t64 libgbm1 xvfb xauth strace zip
      - name: Allow the user namespaces that Codex's sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Link against the oldest glibc that we support, whichever the runner has
        if: runner.os == 'Linux'
        run: |
          floor=$(node --print 'require("./scripts/lib/prebuilds.mjs").GLIBC_FLOOR')
          micromamba create --yes --prefix "$RUNNER_TEMP/glibc" --channel conda-forge "sysroot_${{ matrix.sysroot }}=$floor"
          sysroot=$(echo "$RUNNER_TEMP"/glibc/*-conda-linux-gnu/sysroot)
          flags="-Clink-arg=--sysroot=$sysroot -Clink-arg=-B$sysroot/usr/lib64 -Lnative=$sysroot/usr/lib64"
          # The runner's own libgcc_s names a newer glibc, but it is not shipped.
          flags="$flags -Clink-arg=-Wl,--allow-shlib-undefined"
          echo "RUSTFLAGS=$flags" >> "$GITHUB_ENV"
      - run: npm run ${{ matrix.script }}
      - name: Archive the binaries, as an artifact would lose their executable bit
        run: tar -cf ${{ matrix.target }}.tar prebuilds/${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with: { name: 'prebuilds-${{ matrix.target }}', path: '${{ matrix.target }}.tar', if-no-files-found: error }

  tarball:
    needs: test
    runs-on: ubuntu-24.04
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
          for archive in *.tar; do tar -xf "$archive"; done
          npm pack
          node scripts/check-prebuilds.mjs --all
          test "$(tar -tzf codex-host-*.tgz | grep -c '^package/prebuilds/')" = 12
      - uses: actions/upload-artifact@v4
        with: { name: codex-host, path: codex-host-*.tgz, if-no-files-found: error }
