# .github/workflows/sqlimpact.yml: compare the data on the warehouse, behind a strict gate.
name: sqlimpact
on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: sqlimpact-${{ github.ref }}
  cancel-in-progress: true
jobs:
  impact:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pip install dbt-postgres && dbt deps
      - uses: your-org/sqlimpact@main
        with:
          # A fork gets no secrets, so it gets the analysis alone.
          command: ${{ github.event.pull_request.head.repo.fork && 'diff' || 'validate' }}
          args: ${{ !github.event.pull_request.head.repo.fork && '--target ci --defer prod' || '' }}
          fail-on: breaking,different
          slack-webhook: ${{ secrets.SLACK_WEBHOOK }}
        env:
          # Whatever profiles.yml reads with env_var().
          DBT_PASSWORD: ${{ secrets.DBT_PASSWORD }}
