- id: laurel-fix
  name: laurel fix
  description: Fail if a Dafny proof does not verify, and show the hints that it needs
  entry: laurel fix --check
  language: system
  files: (?i)\.dfy$
  # One Dafny serves all the files, and it uses every core.
  require_serial: true
- id: laurel-trim
  name: laurel trim
  description: Fail if a Dafny proof has assertions that it does not need
  entry: laurel trim --check
  language: system
  files: (?i)\.dfy$
  require_serial: true
