- id: git-rework-check
  name: git rework check
  description: Says which landed work a change undoes without saying so. Needs git-rework on PATH
  entry: git-rework check --staged
  language: system
  pass_filenames: false
  # A change that only deletes files has no file for pre-commit to pass.
  always_run: true
  # Without --fail-on-undo it passes, and pre-commit would hide what it said.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
