# Pull requests from forks, part two: post what forks-measure.yml found. This job can write, so it
# checks nothing out, and runs on a machine that no pull request's code has touched.
name: noisegate comment

on:
  workflow_run:
    workflows: [noisegate]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

concurrency:
  group: >-
    ${{ github.workflow }}-${{ github.event.workflow_run.head_repository.full_name
    }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: OWNER/noisegate@v0.2.0
        with:
          command: comment
