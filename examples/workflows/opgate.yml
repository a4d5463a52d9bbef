# The gate, for a repository that takes pull requests from forks. It needs opgate-signal.yml beside it,
# and goes with opgate-watch.yml and opgate-sweep.yml.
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
      # No checkout: opgate fetches what it reads. Pin this to a release's full commit id.
      - uses: OWNER/opgate@v0 # zizmor: ignore[unpinned-uses] until you pin it
        with:
          command: review --exit-zero
          token: ${{ github.token }}
