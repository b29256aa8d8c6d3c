# Four shards on each of two GPU models: eight runners, one verdict and one comment.
name: noisegate

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  measure:
    if: >-
      !github.event.pull_request ||
      github.event.pull_request.head.repo.full_name == github.repository
    strategy:
      fail-fast: false
      matrix:
        gpu: [h100, l40s]
        shard: [1, 2, 3, 4]
    runs-on: [self-hosted, '${{ matrix.gpu }}']
    timeout-minutes: 90
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/noisegate@v0.2.0
        with:
          shard: ${{ matrix.shard }}/4

  # Make this job the required check. It always runs, since a skipped job would count as passed.
  verdict:
    needs: measure
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pull-requests: write
    steps:
      - if: needs.measure.result == 'success' || needs.measure.result == 'failure'
        uses: OWNER/noisegate@v0.2.0
        with:
          command: report
      - name: Fail for a fork, a cancelled run, or a GPU model that left no result
        if: always() && needs.measure.result != 'success'
        run: exit 1
