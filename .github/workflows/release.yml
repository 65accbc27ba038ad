name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        include:
          # Built in Ubuntu 22.04, so that the binary runs with that release's C library and later ones.
          - system: ubuntu-24.04
            container: buildpack-deps:jammy
            extension: target/package/*.vsix
          - system: macos-15
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@stable
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Check that the tag is the version in Cargo.toml
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      # In a container, the checkout belongs to another user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: cargo xtask package --check
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.system }}
          path: |
            target/package/*.tar.gz
            ${{ matrix.extension }}
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.vsix > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*.tar.gz ./*.vsix SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
