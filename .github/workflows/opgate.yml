# examples/workflows/opgate.yml, with the Action built from the default branch of this repository.
name: opgate

on: # zizmor: ignore[dangerous-triggers] the pull request is read as data, and never checked out or run
  workflow_run:
    workflows: [opgate-signal]
    types: [completed]
  issue_comment:
    types: [created]
  merge_group:

permissions: {}

jobs:
  review:
    # Require the status "opgate/<branch>" in the branch's rules, not this job.
    name: review
    # Not for a signal that was skipped, and not for a comment that is no command, such as opgate's own.
    if: >-
      github.event.workflow_run.conclusion != 'skipped' && (github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && github.event.comment.user.type != 'Bot' &&
      contains(github.event.comment.body, '/opgate')))
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read # to fetch the commits
      pull-requests: write # to comment and to request reviews
      statuses: write # to post the verdict
    concurrency:
      group: >-
        opgate-${{ github.event.pull_request.number || github.event.issue.number ||
        github.event.workflow_run.head_sha || github.ref }}
      cancel-in-progress: false
    steps:
      # Never the change: in a merge queue that is what a checkout would take.
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./
        with:
          command: review --exit-zero
          token: ${{ github.token }}
