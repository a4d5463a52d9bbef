# Rings the bell for opgate.yml. On a pull request from a fork this runs with no token and no secret,
# so it does nothing else.
name: opgate-signal

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, ready_for_review, labeled, unlabeled]
  pull_request_review:
    types: [submitted, edited, dismissed]

permissions: {}

jobs:
  signal:
    name: signal
    # A review that only comments, such as opgate's own, changes no verdict.
    if: github.event.review.state != 'commented'
    runs-on: ubuntu-latest
    timeout-minutes: 1
    steps:
      - run: "true"
