name: Digest
on:
  schedule:
    # GitHub drops a cache that goes unused for a week.
    - cron: "0 6 * * 1,4"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  digest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: ./
        with:
          days: "7"
