# .github/workflows/sqlimpact-comment.yml: comment on pull requests from forks.
# It has a token that can write, so it never checks out or runs the fork's code. It only reads the JSON report.
name: sqlimpact comment
on:
  workflow_run:
    workflows: [sqlimpact]
    types: [completed]
permissions:
  actions: read
  pull-requests: write
jobs:
  comment:
    if: >-
      github.event.workflow_run.head_repository.full_name != github.repository &&
      github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: sqlimpact
          path: ${{ runner.temp }}/report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: your-org/sqlimpact@main
        with:
          publish: ${{ runner.temp }}/report/report.json
