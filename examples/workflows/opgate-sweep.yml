# Repairs what a lost event left behind, and notices what has no event: a release, or an approver's lost access.
# It is a file of its own because GitHub disables a scheduled workflow, with all its other triggers, in a public
# repository that has been quiet for 60 days.
name: opgate-sweep

on:
  schedule:
    - cron: "17 * * * *"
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
      # No checkout: opgate fetches what it reads. Pin this to a release's full commit id.
      - uses: OWNER/opgate@v0 # zizmor: ignore[unpinned-uses] until you pin it
        with:
          command: review --sweep
          token: ${{ github.token }}
