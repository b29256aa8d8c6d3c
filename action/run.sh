#!/bin/bash
# The action's main step. Its inputs arrive as INPUT_* variables, and are never evaluated.
set -euo pipefail

# shellcheck source=action/history.sh
source "${BASH_SOURCE%/*}/history.sh"

# Enough for a comment's trends, and for a scheduled run to find where it left off.
RECENT_RUNS=100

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

# A result is uploaded as JOB.ATTEMPT.RANDOM. The jobs of a called workflow cannot see their
# caller's matrix, so they may have one JOB between them, but none replaces another's result.
artifact_name() {
    local job="${PWD#"${GITHUB_WORKSPACE-}"} ${INPUT_CONFIG-} ${INPUT_FROM-} ${INPUT_SHARD-}" random
    job=$(cksum <<<"$job ${INPUT_ARGUMENTS-}")
    job=${INPUT_ARTIFACT-}-${GITHUB_JOB-}-${INPUT_JOB_INDEX:-0}-${job%% *}
    random=$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')
    echo "$job.${GITHUB_RUN_ATTEMPT:-1}.$random"
}

# The downloaded result files, but for those of an attempt that their job has since repeated.
find_results() {
    local folder=$RUNNER_TEMP/noisegate-results/${INPUT_ARTIFACT-} file files job attempt
    local named='^(.*)\.([0-9]+)\.[0-9a-f]+/[^/]*$'
    local -A latest
    mkdir -p "$folder"
    mapfile -d '' files < <(find "$folder" -type f -name '*.json' -print0 | sort -zrV)
    results=()
    for file in "${files[@]}"; do
        if [[ $file =~ $named ]]; then
            job=${BASH_REMATCH[1]} attempt=${BASH_REMATCH[2]}
            [[ ${latest[$job]:=$attempt} == "$attempt" ]] || continue
        fi
        results=("$file" "${results[@]}")
    done
    ((${#results[@]})) || die "No job uploaded a result. The measuring jobs' logs say why."
}

read_recent_history() {
    [[ ! ${INPUT_HISTORY-} ]] ||
        history_read "$INPUT_HISTORY" "$RECENT_RUNS" "$noisegate" import "${db[@]}" ||
        echo "::warning title=noisegate::The history's branch could not be read; see the log."
}

# A pull request's code wrote its results, and could have forged them.
add_to_history() {
    local new
    [[ ${INPUT_TRIGGER:-${GITHUB_EVENT_NAME-}} =~ ^(push|schedule|workflow_dispatch)$ ]] ||
        die "Only the results of a push, a schedule or a workflow_dispatch join the history's branch."
    new=$(mktemp -d "$RUNNER_TEMP/noisegate-new.XXXXXX")/results.db
    "$noisegate" import --db "$new" "${more[@]}" "${results[@]}"
    history_add "$INPUT_HISTORY" "$noisegate" export --db "$new" ||
        die "The results could not be pushed to the history's branch, which takes contents: write."
}

pack_path() {
    echo "$RUNNER_TEMP/noisegate-packs/$1/sides.pack"
}

set_output() {
    echo "$1=$2" >>"${GITHUB_OUTPUT:-/dev/null}"
}

# For stop.sh: this process's id and start time, which exec keeps.
cut -d' ' -f1,22 /proc/$$/stat >"$RUNNER_TEMP/noisegate.process"

noisegate=${INPUT_BINARY:-$(env -u GITHUB_TOKEN bash "${BASH_SOURCE%/*}/install.sh")}
noisegate=$(command -v -- "$noisegate") || die "The binary input names no program."
# A folder that is added goes first, where /usr/bin would hide the tools that earlier steps set up.
[[ $noisegate -ef $(command -v noisegate) ]] ||
    dirname "$(realpath "$noisegate")" >>"${GITHUB_PATH:-/dev/null}"

# Builds and benchmarks get the job's own INPUT_ variables, such as INPUT_LEN, and none of these.
export -n INPUT_{COMMAND,FROM,CONFIG,SHARD,DB,ARGUMENTS,COMMENT,ARTIFACT,BINARY,HISTORY} \
    INPUT_{TRIGGER,JOB_INDEX,JOB_TOTAL,ACTION_REPOSITORY,ACTION_REF}

xargs true <<<"${INPUT_ARGUMENTS-}" || die "The arguments input has an unmatched quote."
mapfile -d '' more < <(xargs -r printf '%s\0' <<<"${INPUT_ARGUMENTS-}")
config=(${INPUT_CONFIG:+--config "$INPUT_CONFIG"})
db=(${INPUT_DB:+--db "$INPUT_DB"})
quiet=()
wants_comment || quiet=(--no-comment)

case ${INPUT_COMMAND:-run} in
run)
    pack=${INPUT_FROM-}
    [[ ! $pack || $pack == */* ]] || pack=$(pack_path "$pack")
    set_output artifact "$(artifact_name)"
    read_recent_history
    exec "$noisegate" run "${config[@]}" ${pack:+--from "$pack"} \
        ${INPUT_SHARD:+--shard "$INPUT_SHARD"} "${db[@]}" "${quiet[@]}" "${more[@]}"
    ;;
build)
    pack=$(pack_path "${INPUT_ARTIFACT-}.pack")
    mkdir -p "${pack%/*}"
    set_output artifact "$(artifact_name)"
    set_output pack "$pack"
    read_recent_history
    exec "$noisegate" build --out "$pack" "${config[@]}" "${db[@]}" "${quiet[@]}" "${more[@]}"
    ;;
report)
    find_results
    read_recent_history
    [[ ${GITHUB_EVENT_NAME-} == pull_request ]] || quiet=(--no-comment)
    "$noisegate" comment --summary "${db[@]}" "${quiet[@]}" "${results[@]}" ||
        echo "::warning title=noisegate::noisegate comment ended in an error; see the log."
    exec "$noisegate" report --exit-code "${more[@]}" "${results[@]}"
    ;;
comment)
    find_results
    read_recent_history
    exec "$noisegate" comment "${db[@]}" "${more[@]}" "${results[@]}"
    ;;
import)
    find_results
    [[ ${INPUT_HISTORY-} ]] || exec "$noisegate" import "${db[@]}" "${more[@]}" "${results[@]}"
    add_to_history
    ;;
changes)
    [[ ! ${INPUT_HISTORY-} ]] || history_read "$INPUT_HISTORY" all "$noisegate" import "${db[@]}" ||
        die "The history's branch could not be read; see the log."
    exec "$noisegate" changes --issue "${db[@]}" "${more[@]}"
    ;;
install) ;;
*) die "The command input takes run, build, report, comment, import, changes or install." ;;
esac
