packages:
  - tests
  - electron-smoke
# DSH's packages are optional peers, which DSH itself provides.
autoInstallPeers: false
