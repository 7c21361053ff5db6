# pre-commit leaves deleted files out of the list that it filters, so the hooks always run, and sqlimpact itself
# returns at once when no dbt file is staged.
- id: sqlimpact
  name: sqlimpact
  description: Stop a commit that breaks a dbt model downstream. Built from source on first use.
  entry: sqlimpact diff --staged
  language: golang
  always_run: true
  pass_filenames: false
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: sqlimpact-system
  name: sqlimpact
  description: Stop a commit that breaks a dbt model downstream. Uses the sqlimpact on PATH.
  entry: sqlimpact diff --staged
  language: system
  always_run: true
  pass_filenames: false
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
