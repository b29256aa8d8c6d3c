#!/bin/bash
# Cancels the noisegate that run.sh started, if it still runs, and gives it time to store its result.
set -euo pipefail

process=$(cat "$RUNNER_TEMP/noisegate.process" 2>/dev/null) || exit 0
id=${process%% *}

# The start time tells it from a later process with its id. Z marks one that has ended.
is_running() {
    [[ $(grep -sv ') Z ' "/proc/$id/stat" | cut -d' ' -f1,22) == "$process" ]]
}

is_running || exit 0
kill -TERM "$id"
for _ in {1..100}; do
    is_running || break
    sleep 0.1
done
