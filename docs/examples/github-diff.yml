# .github/workflows/sqlimpact.yml
name: sqlimpact
on:
  pull_request:
    # With "edited", an acknowledgement added to the description starts a new run.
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
      - uses: your-org/sqlimpact@main
