# For runners that lose their disk after each job. The history is kept on a branch, and an issue says
# what is still worse. The runner that measures can write neither.
name: noisegate

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: '17 3 * * *'

permissions: {}

# A new push replaces a pull request's run. Every other run has a group of its own.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 90
    permissions:
      contents: read
      pull-requests: write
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
        with:
          history: noisegate-history

  # Any number of these may run at once.
  keep:
    needs: gate
    if: ${{ !cancelled() && github.event_name != 'pull_request' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: OWNER/noisegate@v0.2.0
        with:
          command: import
          history: noisegate-history

  # One at a time, so that an older history never has the last word.
  tell:
    needs: keep
    if: ${{ !cancelled() && needs.keep.result == 'success' }}
    concurrency: noisegate-history
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      issues: write
    steps:
      - uses: OWNER/noisegate@v0.2.0
        with:
          command: changes
          history: noisegate-history
      - run: noisegate dashboard --out "$RUNNER_TEMP/dashboard"
      - uses: actions/upload-artifact@v7
        with:
          name: dashboard
          path: ${{ runner.temp }}/dashboard
