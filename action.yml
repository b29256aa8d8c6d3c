name: noisegate
description: Fail a change that makes anything slower for certain, and say where
branding:
  icon: activity
  color: blue

inputs:
  command:
    description: >-
      `run` measures. `build` only builds both commits, and uploads them as a pack. `report` merges
      the results that this workflow's other jobs uploaded into one verdict and one comment.
      `comment` posts, and `import` stores, those of the run that started a workflow_run workflow,
      or else this one's.
      `changes` keeps an issue up to date with what is still worse. `install` only puts noisegate
      on the PATH.
    default: run
  from:
    description: >-
      A pack to measure in place of building: the artifact that `build` uploaded, which is
      noisegate.pack by default, or the path of a file, with a slash in it
    default: ''
  config:
    description: A config file to use in place of noisegate.yml
    default: ''
  shard:
    description: This job's share of the benchmarks, as I/N
    default: ''
  db:
    description: The database. By default, one for this repository that stays on the runner.
    default: ''
  history:
    description: >-
      A branch that keeps the history, for runners that lose their disk. `import` adds to it, and
      every other command only reads it.
    default: ''
  arguments:
    description: More arguments for noisegate. Quotes group words, and nothing is expanded.
    default: ''
  comment:
    description: >-
      Whether to comment on the pull request: `true`, `false` or `auto`, which does except from the
      jobs of a matrix, where each would replace the others' comment
    default: auto
  artifact:
    description: What the names of uploaded results and packs start with. Empty uploads nothing.
    default: noisegate
  token:
    description: For git, labels, the comment and the issue. Benchmarks never get it.
    default: ${{ github.token }}
  binary:
    description: A noisegate to use, in place of installing one
    default: ''
  working-directory:
    description: Where the repository is checked out
    default: .

outputs:
  verdict:
    description: pass, identical, inconclusive, regression, invalid or error
    value: ${{ steps.noisegate.outputs.verdict }}
  result:
    description: The path of the result file that `run` wrote
    value: ${{ steps.noisegate.outputs.result }}
  pack:
    description: The path of the pack that `build` wrote
    value: ${{ steps.noisegate.outputs.pack }}

runs:
  using: composite
  steps:
    - name: Download the results
      if: inputs.command == 'report' || inputs.command == 'comment' || inputs.command == 'import'
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ${{ inputs.artifact }}-*
        path: ${{ runner.temp }}/noisegate-results/${{ inputs.artifact }}
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ github.event.workflow_run.id && inputs.token || '' }}

    - name: Download the pack
      if: inputs.from != '' && !contains(inputs.from, '/')
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        name: ${{ inputs.from }}
        path: ${{ runner.temp }}/noisegate-packs/${{ inputs.from }}

    # The runner signals only the process that it started, so every script on the way uses exec.
    - name: noisegate
      id: noisegate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: exec bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_DB: ${{ inputs.db }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_TRIGGER: ${{ github.event.workflow_run.event }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_JOB_INDEX: ${{ strategy.job-index }}
        INPUT_JOB_TOTAL: ${{ strategy.job-total }}
        INPUT_ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_ACTION_REF: ${{ github.action_ref }}

    # In a `container:` job that process is `docker exec`, which passes no signal on.
    - name: Stop noisegate
      if: cancelled()
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/stop.sh"

    - name: Upload the pack
      if: inputs.artifact != '' && steps.noisegate.outputs.pack != ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact }}.pack
        path: ${{ steps.noisegate.outputs.pack }}
        compression-level: 0
        retention-days: 3
        overwrite: true

    # A failed upload, as on a GitHub Enterprise Server, does not change the verdict.
    - name: Upload the result
      if: ${{ !cancelled() && inputs.artifact != '' && steps.noisegate.outputs.result != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.noisegate.outputs.artifact }}
        path: ${{ steps.noisegate.outputs.result }}
