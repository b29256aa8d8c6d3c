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

# A branch keeps its name and its version number while its code moves on.
source_digest() {
    (cd "$source" && find CMakeLists.txt cli config gate github report runner store util -type f \
        -print0 | LC_ALL=C sort -z | xargs -0 sha256sum) | sha256sum | cut -c-12
}

download() {
    local release=$GITHUB_SERVER_URL/$INPUT_ACTION_REPOSITORY/releases/download/v$version
    local tarball=noisegate-$version-linux-$HOSTTYPE.tar.gz
    curl -fsSL --retry 3 --max-time 300 --output-dir "$work" -O "$release/$tarball" \
        -O "$release/SHA256SUMS" &&
        (cd "$work" && sha256sum --check --ignore-missing SHA256SUMS) &&
        mkdir "$work/prefix" &&
        tar -xzf "$work/$tarball" -C "$work/prefix" --strip-components 1 &&
        is_this_version "$work/prefix/bin/noisegate"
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
prefix=$cache/$version-$(source_digest)-$HOSTTYPE
mkdir -p "$cache"
exec 4>"$prefix.lock"
flock 4

if ! is_this_version "$prefix/bin/noisegate"; then
    work=$prefix.partial
    rm -rf "$work" "$prefix"
    mkdir "$work"
    trap 'rm -rf "$work"' EXIT
    if ! { [[ ${INPUT_ACTION_REF-} == "v$version" ]] && download; } && ! build; then
        echo "::error title=noisegate::Cannot build noisegate $version on this runner. Install its" \
            "package or the libraries that its README lists, or set the binary input."
        exit 2
    fi
    mv "$work/prefix" "$prefix"
fi
echo "$prefix/bin/noisegate" >&3
