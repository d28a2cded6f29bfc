packages:
  - tests
  - electron-smoke
# DSH is an optional peer. The pinned one is a workspace of its own, in profiles/dsh/host.
autoInstallPeers: false
