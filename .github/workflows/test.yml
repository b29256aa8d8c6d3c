name: test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

concurrency:
  group: test-${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        image: ['debian:12', 'ubuntu:24.04']
    runs-on: ubuntu-24.04
    container: ${{ matrix.image }}
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: ./dev test

  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - run: ./dev package
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.runner }}
          path: |
            dist/*.tar.gz
            dist/*.deb

  act:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - name: Allow the network namespace that act runs in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ./dev act

  workflows:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          conda create -qy -p "$RUNNER_TEMP/lint" --override-channels -c conda-forge actionlint
          "$RUNNER_TEMP/lint/bin/actionlint" .github/workflows/*.yml examples/workflows/*.yml
