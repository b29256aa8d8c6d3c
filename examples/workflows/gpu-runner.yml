# One self-hosted GPU runner, which keeps the history in its home folder.
name: noisegate

on:
  pull_request:
    # With `accept_label` in noisegate.yml, add: labeled, unlabeled
    types: [opened, synchronize, reopened]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

# A new push replaces a pull request's run. Every push to main is measured.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  gate:
    # The runner executes the pull request's code: see "Who can run code" in docs/actions.md.
    runs-on: [self-hosted, gpu]
    timeout-minutes: 90
    steps:
      # A job that was skipped would count as passed.
      - name: Refuse a fork's code
        if: >-
          github.event.pull_request &&
          github.event.pull_request.head.repo.full_name != github.repository
        run: |
          echo '::error::Not measured. Review this change, then push it to a branch here.'
          exit 1
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/noisegate@v0.2.0
