#!/usr/bin/env bash
# Makes a small repository in a temporary folder, and gates three changes to it.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export NOISEGATE_DB=$scratch/results.db XDG_CACHE_HOME=$scratch/cache
export GIT_CONFIG_GLOBAL=/dev/null GITHUB_ACTIONS=

commit() {
    git add -A
    git -c user.name=demo -c user.email=demo@example.invalid commit -q -m "$1"
}

# Commits the working tree, gates it against the commit before, and checks the exit status.
gate() {
    local subject=$1 expected=$2 status=0
    commit "$subject"
    printf '\n━━━ %s\n$ noisegate run\n' "$subject"
    noisegate run || status=$?
    echo "Exit status: $status"
    ((status == expected))
}

git init -q -b main "$scratch/primes"
cd "$scratch/primes"
cp "$here/primes.c" "$here/noisegate.yml" .
commit "Count primes"

sed -i 's/divisor += 2/divisor++/' primes.c
gate "Simplify the loop (a regression: it now tries even divisors)" 1

sed -i 's/divisor++/divisor += 2/' primes.c
gate "Skip even divisors again (an improvement)" 0

echo "Counts primes." >README.md
gate "Add a README (nothing to measure)" 0
