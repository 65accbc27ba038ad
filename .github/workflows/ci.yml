name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          cache: npm
      - name: Let bubblewrap use namespaces, as docs/sandbox.md says
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap apparmor-profiles
          sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
          sudo apparmor_parser --replace /etc/apparmor.d/bwrap-userns-restrict
          bwrap --unshare-all --ro-bind / / true
      # For Ollama, Valkey, nginx, Neovim and the linters of workflows.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: |
            . -> target
            . -> target/page
      - run: bash .ci/run
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: browser-tests
          path: test-results
          if-no-files-found: ignore
