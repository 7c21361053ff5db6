# .github/workflows/sqlimpact.yml: have dbt build only the models that the change can affect.
name: sqlimpact
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: pip install dbt-postgres && dbt deps
      - id: impact
        uses: your-org/sqlimpact@main
      # Fetch production's manifest.json into prod/ here.
      - if: steps.impact.outputs.count != '0'
        run: dbt build --select "$SELECTOR" --defer --state prod
        env:
          SELECTOR: ${{ steps.impact.outputs.selector }}
