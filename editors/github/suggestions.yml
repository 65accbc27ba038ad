# Posts repairs as suggestions on a pull request. Copy it to .github/workflows, and put the name of
# Laurel's repository in place of OWNER/laurel-playground.
name: Proofs

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  repair:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          # A pull request's dfyconfig.toml can name programs for Dafny to start.
          persist-credentials: false
          # Suggestions count the lines of the branch, and not those of its merge.
          ref: ${{ github.event.pull_request.head.sha }}
      - uses: OWNER/laurel-playground@v0.1.0
        with:
          paths: .
          flags: --write --time-limit 1200
      - if: ${{ !cancelled() }}
        uses: reviewdog/action-suggester@v1
        with:
          tool_name: Laurel
          cleanup: false
      - name: Fail while a proof lacks its hints
        run: git diff --quiet
