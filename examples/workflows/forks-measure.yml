# Pull requests from forks, part one: run their code with a token that can write nothing.
# forks-comment.yml posts the result.
name: noisegate

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  gate:
    # Anyone's code runs here, so use a machine that is thrown away after each job.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/noisegate@v0.2.0
        with:
          comment: false
