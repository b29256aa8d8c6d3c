#!/bin/bash
# Builds with the other choice at every point (clang, the oldest GLib, libgit2 1.9, no CUDA), and
# runs the tests that touch git. `./dev test` covers gcc and the system's libraries. Needs clang and
# micromamba.
#
#     check-toolchain.sh [LIBGIT2 VERSION]
set -euo pipefail

version=${1:-1.9}
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Takes one library from conda-forge, and not the libcurl or zlib that are installed with it.
take() {
    local spec=$1 module=$2 library=$3 prefix=$scratch/$2
    micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$spec"
    ln -s "$prefix/lib/lib$library.so" only/lib
    cat >"only/$module.pc" <<END
Name: $module
Description: $spec from conda-forge
Version: ${spec#*=}
Cflags: $4
Libs: -L$scratch/only/lib -l$library -Wl,-rpath,$prefix/lib
END
}

mkdir -p only/include only/lib
take "libgit2=$version" libgit2 git2 "-I$scratch/only/include"
ln -s "$scratch"/libgit2/include/git2* only/include
take glib=2.72 glib-2.0 glib-2.0 "$(echo "-I$scratch"/glib-2.0/{include/glib-2.0,lib/glib-2.0/include})"

PKG_CONFIG_PATH=$scratch/only CC=clang cmake -S "$source" -B build -DCMAKE_BUILD_TYPE=Debug \
    -DNOISEGATE_CUDA=OFF -DNOISEGATE_STRICT=ON -DNOISEGATE_TESTS=ON >/dev/null
cmake --build build -j "$(nproc)" --target noisegate unit-runner-git-history >/dev/null
ldd build/bin/noisegate | grep "libgit2.so.$version"
ldd build/bin/noisegate | grep "$scratch/glib-2.0/lib/libglib"
ctest --test-dir build --output-on-failure -R 'git/history|commits|checkout|fetching|actions'
