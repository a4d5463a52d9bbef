# A fork can remove opgate-signal.yml and add a job named like the status, which then looks green. That job has to be
# in some workflow, so this one follows them all, and checks any commit that has no status from opgate.
name: opgate-watch

on: # zizmor: ignore[dangerous-triggers] the pull request is read as data, and never checked out or run
  workflow_run:
    workflows: ["**"]
    types: [requested, completed]

permissions: {}

jobs:
  watch:
    name: watch
    # The end of a signal that ran is opgate.yml's business.
    if: >-
      startsWith(github.event.workflow_run.event, 'pull_request') &&
      !(github.event.action == 'completed' && github.event.workflow_run.name == 'opgate-signal' &&
      github.event.workflow_run.conclusion != 'skipped')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read # to fetch the commits
      pull-requests: write # to comment and to request reviews
      statuses: write # to post the verdict
    concurrency:
      group: opgate-watch-${{ github.event.workflow_run.head_sha }}
      cancel-in-progress: false
    steps:
      - name: Give opgate.yml time to get there first
        if: github.event.action == 'requested'
        run: sleep 60
      # No checkout: opgate fetches what it reads. Pin this to a release's full commit id.
      - uses: OWNER/opgate@v0 # zizmor: ignore[unpinned-uses] until you pin it
        with:
          command: review --exit-zero --if-unchecked
          token: ${{ github.token }}
