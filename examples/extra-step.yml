# Any other command as a step of its own. This job fails when the committed API page is out of date.
name: api-docs

on:
  pull_request:

permissions: {}

jobs:
  docs:
    name: docs
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read # to check the code out
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      # Pin this to a release's full commit id.
      - uses: OWNER/opgate@v0 # zizmor: ignore[unpinned-uses] until you pin it
        with:
          command: docs --package src/mylib --output docs/api.rst --check
