#!/usr/bin/env bash
# Gradescope runs this once, in /autograder/source, as it builds the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

export LAUREL_HOME="${LAUREL_HOME:-$PWD/installed}"
# The image has no ICU library, which .NET would otherwise insist on.
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

chmod +x laurel
if ! ./laurel --version; then
  echo "This laurel does not run here. Choose a newer base image, or name a release's binary with --binary." >&2
  exit 1
fi

if [ -n "${LAUREL_DAFNY:-}" ]; then
  echo "Using the Dafny that LAUREL_DAFNY names."
elif [ -d archives ]; then
  ./laurel setup @SETUP@ --archives archives
else
  ./laurel setup @SETUP@
fi
