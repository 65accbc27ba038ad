#!/usr/bin/env bash
# The action's second step: runs `laurel fix`, and ends with its exit code.
set -euo pipefail

arguments=(fix --format github)
report=$RUNNER_TEMP/laurel-annotations
if [ -n "$SARIF" ]; then
  arguments=(fix --format sarif)
  report=$SARIF
fi
while IFS= read -r path; do
  if [ -n "$path" ]; then arguments+=("$path"); fi
done <<<"$PATHS"
# The flags are split into words, but are no patterns for file names.
set -o noglob
for flag in $FLAGS; do arguments+=("$flag"); done

# The log quotes the pull request's text, which the runner must not take for commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
code=0
{ laurel "${arguments[@]}" >"$report"; } 2>&1 || code=$?
echo "::$token::"

if [ -z "$SARIF" ]; then cat "$report"; fi
exit "$code"
