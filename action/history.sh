# shellcheck shell=bash
# The history on a branch, for run.sh: runs/ holds the files that `noisegate export` writes.
#
# A file is only ever added, under a name that comes from its run, and no push is forced. So a job
# that loses a race fetches the branch again, and adds its files to that.

PUSH_TRIES=10

# The token reaches git alone, and goes to this server alone.
history_git() {
    local server=${GITHUB_SERVER_URL%/}/ login
    login=$(printf 'x-access-token:%s' "${GITHUB_TOKEN-}" | base64 -w0)
    GIT_TERMINAL_PROMPT=0 GIT_CONFIG_COUNT=3 \
        GIT_CONFIG_KEY_0=remote.origin.url GIT_CONFIG_VALUE_0=$server$GITHUB_REPOSITORY \
        GIT_CONFIG_KEY_1=http.$server.extraheader GIT_CONFIG_VALUE_1="Authorization: Basic $login" \
        GIT_CONFIG_KEY_2=http.$server.followredirects GIT_CONFIG_VALUE_2=false \
        git -C "$history_clone" -c user.name=noisegate -c user.email=noisegate@invalid \
        -c commit.gpgsign=false "$@"
}

# Makes $history_clone a checkout of the branch, or an empty one if there is no such branch yet.
history_fetch() {
    local status=0
    history_clone=$(mktemp -d "$RUNNER_TEMP/noisegate-history.XXXXXX") &&
        history_git init -q -b history || return
    history_git ls-remote --exit-code origin "refs/heads/$1" >/dev/null || status=$?
    case $status in
    0) history_git fetch -q --depth=1 origin "refs/heads/$1" && history_git reset -q --hard FETCH_HEAD ;;
    2) ;;
    *) return "$status" ;;
    esac
}

# history_read BRANCH COUNT IMPORT...: has that command read the newest COUNT runs, or `all`.
history_read() {
    history_fetch "$1" || return
    [[ -d $history_clone/runs ]] || return 0
    [[ $2 == all ]] ||
        find "$history_clone/runs" -name '*.json' -print0 | sort -z | head -zn "-$2" | xargs -0r rm
    "${@:3}" "$history_clone/runs"
}

# history_add BRANCH EXPORT...: pushes the files that this command writes.
history_add() {
    local try
    for ((try = 1; try <= PUSH_TRIES; try++)); do
        history_fetch "$1" && "${@:2}" --out "$history_clone/runs" && history_git add -f . || return
        history_git diff --cached --quiet && return
        history_git commit -q -m "Add the runs of workflow run ${GITHUB_RUN_ID-}" || return
        history_git push -q origin "HEAD:refs/heads/$1" && return
        sleep "$((RANDOM % try)).$((RANDOM % 10))"
    done
    return 1
}
