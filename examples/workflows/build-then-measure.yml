# Build both commits on a machine without a GPU, and measure them on one without a compiler.
# Both need the same shared libraries, so use one system or image on both.
name: noisegate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

env:
  # Builds hold absolute paths below this folder, so it has to be the same in both jobs.
  XDG_CACHE_HOME: /var/tmp/noisegate-cache

jobs:
  build:
    if: >-
      !github.event.pull_request ||
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    env:
      CCACHE_DIR: /var/tmp/ccache
      CMAKE_C_COMPILER_LAUNCHER: ccache
      CMAKE_CXX_COMPILER_LAUNCHER: ccache
      CMAKE_CUDA_COMPILER_LAUNCHER: ccache
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Install ccache and the project's compilers
        run: sudo apt-get update && sudo apt-get install -y ccache nvidia-cuda-toolkit
      - uses: actions/cache@v5
        with:
          path: ${{ env.CCACHE_DIR }}
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - uses: OWNER/noisegate@v0.2.0
        with:
          command: build

  # Make this job the required check. A skipped job would count as passed, so without a pack it
  # runs on a hosted machine, and fails.
  gate:
    needs: build
    if: ${{ !cancelled() || needs.build.result != 'success' }}
    runs-on: ${{ needs.build.result == 'success' && 'gpu' || 'ubuntu-24.04' }}
    timeout-minutes: 60
    steps:
      - name: Fail for a fork, a cancelled run or a failed build
        if: always() && needs.build.result != 'success'
        run: exit 1
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/noisegate@v0.2.0
        with:
          from: noisegate.pack
