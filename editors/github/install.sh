#!/usr/bin/env bash
# The action's first step: puts the release of the action's own version on the path.
set -euo pipefail

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
case "$RUNNER_OS-$RUNNER_ARCH" in
  Linux-X64) name=laurel-$version-x86_64-linux ;;
  macOS-ARM64) name=laurel-$version-aarch64-macos ;;
  *)
    echo "::error::Laurel has no release for $RUNNER_OS on $RUNNER_ARCH."
    exit 2
    ;;
esac
releases=${MIRROR:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download}

cd "$(mktemp -d "$RUNNER_TEMP/laurel.XXXXXX")"
curl --fail --silent --show-error --location --retry 3 --remote-name-all \
  "$releases/v$version/$name.tar.gz" "$releases/v$version/SHA256SUMS"
grep -F " $name.tar.gz" SHA256SUMS | shasum --algorithm 256 --check --quiet
tar -xzf "$name.tar.gz"
echo "$PWD/$name" >>"$GITHUB_PATH"
