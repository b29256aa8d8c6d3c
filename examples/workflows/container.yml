# A job in a container, with models and a compiler cache that stay on the runner's machine.
#
# actions/checkout deletes whatever it finds in the workspace, so the models live outside it, and
# noisegate.yml names them:
#
#     inputs: {models: /data/models}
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

jobs:
  gate:
    # The runner executes the pull request's code: see "Who can run code" in docs/actions.md.
    runs-on: [self-hosted, gpu]
    container:
      # Your own image, with git, curl, ccache and the project's compilers.
      image: OWNER/build-image
      options: --gpus all
      volumes:
        - /data/models:/data/models:ro
        - /var/lib/ci:/ci
    env:
      # The container's home folder is emptied after each job.
      XDG_CACHE_HOME: /ci/cache
      CCACHE_DIR: /ci/ccache
      # Jobs on one machine take turns only if they share this file.
      NOISEGATE_LOCK: /ci/noisegate.lock
      CMAKE_C_COMPILER_LAUNCHER: ccache
      CMAKE_CXX_COMPILER_LAUNCHER: ccache
      CMAKE_CUDA_COMPILER_LAUNCHER: ccache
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
