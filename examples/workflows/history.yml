# For runners that lose their disk after each job. One machine that keeps its own collects the
# results of main, and each night looks for steps and drift and publishes the dashboard.
name: noisegate history

on:
  workflow_run:
    workflows: [noisegate]
    types: [completed]
    branches: [main]
  schedule:
    - cron: '17 3 * * *'

permissions: {}

# A group for each run, since a shared one would drop all but the last that waits.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.workflow_run.id || 'nightly' }}

jobs:
  collect:
    # A fork's branch can be called main too, but its run is not a push.
    if: >-
      github.event.workflow_run.event == 'push' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: [self-hosted, history]
    timeout-minutes: 15
    permissions:
      actions: read
    steps:
      - uses: OWNER/noisegate@v0.2.0
        with:
          command: import

  nightly:
    if: github.event_name == 'schedule'
    runs-on: [self-hosted, history]
    timeout-minutes: 30
    steps:
      - uses: OWNER/noisegate@v0.2.0
        with:
          command: install
      - run: noisegate dashboard --out "$RUNNER_TEMP/dashboard"
      - uses: actions/upload-artifact@v7
        with:
          name: dashboard
          path: ${{ runner.temp }}/dashboard
      - run: noisegate changes --fail --since 14d
