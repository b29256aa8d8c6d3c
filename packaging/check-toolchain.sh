#!/bin/bash
# Builds with the other choice at every point (clang, libgit2 1.9 from conda-forge, no CUDA), and
# runs the tests that touch git. `./dev test` covers gcc and the system's libgit2. Needs clang and
# micromamba.
#
#     check-toolchain.sh [LIBGIT2 VERSION]
set -euo pipefail

version=${1:-1.9}
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Only libgit2 is to come from there, and not the libcurl or zlib that are installed with it.
micromamba create -qy -p "$scratch/conda" --override-channels -c conda-forge "libgit2=$version"
mkdir -p only/include only/lib
ln -s "$scratch"/conda/include/git2* only/include
ln -s "$scratch"/conda/lib/libgit2.so only/lib
cat >only/libgit2.pc <<END
Name: libgit2
Description: libgit2 from conda-forge
Version: $version
Cflags: -I$scratch/only/include
Libs: -L$scratch/only/lib -lgit2 -Wl,-rpath,$scratch/conda/lib
END

PKG_CONFIG_PATH=$scratch/only CC=clang cmake -S "$source" -B build -DCMAKE_BUILD_TYPE=Debug \
    -DNOISEGATE_CUDA=OFF -DNOISEGATE_STRICT=ON -DNOISEGATE_TESTS=ON >/dev/null
cmake --build build -j "$(nproc)" --target noisegate test-runner-git_history >/dev/null
ldd build/bin/noisegate | grep "libgit2.so.$version"
ctest --test-dir build --output-on-failure -R 'git_history|commits|checkout|fetching|actions'
