# examples/workflows/opgate-sweep.yml, with the Action built from this repository. Daily, since each run compiles it.
name: opgate-sweep

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  sweep:
    name: sweep
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read # to fetch the commits
      pull-requests: write # to comment and to request reviews
      statuses: write # to post the verdict
    concurrency:
      group: opgate-sweep
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./
        with:
          command: review --sweep
          token: ${{ github.token }}
