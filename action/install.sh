#!/bin/bash
# Prints the path of a noisegate that is this action's version: one that the runner has, else the
# release's tarball, else a build of the source beside this script. Either is made once for a
# runner, in its tool cache.
set -euo pipefail
exec 3>&1 >&2

source=$(cd "${BASH_SOURCE%/*}/.." && pwd)
version=$(sed -n 's/^project(noisegate VERSION \([0-9.]*\).*/\1/p' "$source/CMakeLists.txt")

is_this_version() {
    [[ $("$1" --version 2>/dev/null) == "noisegate $version" ]]
}

fetch() {
    curl -fsSL --retry 3 --max-time 300 -o "$work/$1" \
        "$GITHUB_SERVER_URL/$INPUT_ACTION_REPOSITORY/releases/download/v$version/$1"
}

# A commit or a branch keeps a release's version number while its code moves on.
is_released() {
    [[ ${INPUT_ACTION_REPOSITORY-} ]] || return 1
    [[ ${INPUT_ACTION_REF-} == "v$version" ]] || { fetch SOURCE && grep -qx "$digest" "$work/SOURCE"; }
}

download() {
    local tarball=noisegate-$version-linux-$HOSTTYPE.tar.gz
    fetch "$tarball" && fetch SHA256SUMS &&
        (cd "$work" && sha256sum --check --ignore-missing SHA256SUMS) &&
        mkdir "$work/prefix" &&
        tar -xzf "$work/$tarball" -C "$work/prefix" --strip-components 1 &&
        [[ $("$work/prefix/bin/noisegate" --version) == "noisegate $version" ]] && return
    echo "::warning title=noisegate::The release's tarball, which needs curl and glibc 2.28, cannot" \
        "be used here. The log says why. Building the source instead."
    return 1
}

build() {
    rm -rf "$work/prefix"
    # Packages are installed only on a machine that is thrown away after the job.
    [[ ${RUNNER_ENVIRONMENT-} != github-hosted ]] || "$source/dev" deps
    cmake -S "$source" -B "$work/build" && cmake --build "$work/build" -j "$(nproc)" &&
        cmake --install "$work/build" --prefix "$work/prefix"
}

if is_this_version noisegate; then
    command -v noisegate >&3
    exit
fi

cache=${RUNNER_TOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}}/noisegate-action
digest=$(bash "$source/action/source-digest.sh")
prefix=$cache/$version-${digest::12}-$HOSTTYPE
mkdir -p "$cache"
exec 4>"$prefix.lock"
flock 4

if ! is_this_version "$prefix/bin/noisegate"; then
    work=$prefix.partial
    rm -rf "$work" "$prefix"
    mkdir "$work"
    trap 'rm -rf "$work"' EXIT
    if ! { is_released && download; } && ! build; then
        echo "::error title=noisegate::Cannot build noisegate $version on this runner. Install its" \
            "package or the libraries that docs/install.md lists, or set the binary input."
        exit 2
    fi
    mv "$work/prefix" "$prefix"
fi
echo "$prefix/bin/noisegate" >&3
