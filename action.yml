name: Laurel
description: Find the hints that failing Dafny proofs need, and show them in the pull request
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Dafny files, folders or dfyconfig.toml files, one on each line
    default: .
  flags:
    description: Flags for `laurel fix`, with spaces between them
    default: --check
  sarif:
    description: A file to write SARIF to, in place of annotations
    default: ""
  releases:
    description: The address of a mirror of this repository's releases
    default: ""

runs:
  using: composite
  steps:
    - name: Install Laurel
      shell: bash
      env:
        MIRROR: ${{ inputs.releases }}
        REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/editors/github/install.sh"
    - name: Repair the proofs
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        FLAGS: ${{ inputs.flags }}
        SARIF: ${{ inputs.sarif }}
      run: bash "$GITHUB_ACTION_PATH/editors/github/fix.sh"
