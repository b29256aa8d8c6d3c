#!/bin/bash
# The action's main step. Its inputs arrive as INPUT_* variables, and are never evaluated.
set -euo pipefail

die() {
    echo "::error title=noisegate::$1"
    exit 2
}

wants_comment() {
    case ${INPUT_COMMENT:-auto} in
    true) ;;
    false) return 1 ;;
    auto) [[ ${INPUT_JOB_TOTAL:-1} == 1 ]] ;;
    *) die "The comment input takes true, false or auto." ;;
    esac
}

# The same for a re-run, and different for each job of a matrix and each gate of a job.
artifact_name() {
    local gate
    gate=$(cksum <<<"${PWD#"${GITHUB_WORKSPACE-}"} ${INPUT_CONFIG-} ${INPUT_SHARD-} ${INPUT_ARGUMENTS-}")
    echo "${INPUT_ARTIFACT-}-${GITHUB_JOB-}-${INPUT_JOB_INDEX:-0}-${gate%% *}"
}

find_results() {
    local folder=$RUNNER_TEMP/noisegate-results/${INPUT_ARTIFACT-}
    mkdir -p "$folder"
    mapfile -d '' results < <(find "$folder" -type f -name '*.json' -print0 | sort -z)
    ((${#results[@]})) || die "No job uploaded a result. The measuring jobs' logs say why."
}

noisegate=${INPUT_BINARY:-$(env -u GITHUB_TOKEN bash "${BASH_SOURCE%/*}/install.sh")}
noisegate=$(command -v -- "$noisegate") || die "The binary input names no program."
# A folder that is added goes first, where /usr/bin would hide the tools that earlier steps set up.
[[ $noisegate -ef $(command -v noisegate) ]] ||
    dirname "$(realpath "$noisegate")" >>"${GITHUB_PATH:-/dev/null}"

# Builds and benchmarks get the job's own INPUT_ variables, such as INPUT_LEN, and none of these.
export -n INPUT_{COMMAND,CONFIG,SHARD,DB,ARGUMENTS,COMMENT,ARTIFACT,BINARY} \
    INPUT_{JOB_INDEX,JOB_TOTAL,ACTION_REPOSITORY,ACTION_REF}

mapfile -d '' more < <(xargs -r printf '%s\0' <<<"${INPUT_ARGUMENTS-}")
wait $! || die "The arguments input has an unmatched quote."
db=(${INPUT_DB:+--db "$INPUT_DB"})
quiet=()
wants_comment || quiet=(--no-comment)

case ${INPUT_COMMAND:-run} in
run)
    echo "artifact=$(artifact_name)" >>"${GITHUB_OUTPUT:-/dev/null}"
    exec "$noisegate" run ${INPUT_CONFIG:+--config "$INPUT_CONFIG"} \
        ${INPUT_SHARD:+--shard "$INPUT_SHARD"} "${db[@]}" "${quiet[@]}" "${more[@]}"
    ;;
report)
    find_results
    [[ ${GITHUB_EVENT_NAME-} == pull_request ]] || quiet=(--no-comment)
    "$noisegate" comment --summary "${db[@]}" "${quiet[@]}" "${results[@]}" ||
        echo "::warning title=noisegate::noisegate comment ended in an error; see the log."
    exec "$noisegate" report --exit-code "${more[@]}" "${results[@]}"
    ;;
comment | import)
    find_results
    exec "$noisegate" "$INPUT_COMMAND" "${db[@]}" "${more[@]}" "${results[@]}"
    ;;
install) ;;
*) die "The command input takes run, report, comment, import or install." ;;
esac
