#!/bin/bash
# Installs the committed HEAD in each way that a user can, outside the checkout, and gates a real
# program with each copy. The source and its build are gone by then, so none can lean on them.
#
#     check-installs.sh [--system] [CMAKE OPTION…]
#
# With --system, the .deb is really installed and removed again, which needs root. Without, it is
# unpacked.
set -euo pipefail

system=
if [ "${1-}" = --system ]; then
    system=yes
    shift
fi
source=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache NOISEGATE_DB=$scratch/results.db
unset GITHUB_ACTIONS

die() {
    echo "FAILED: $*" >&2
    exit 1
}

commit() {
    git -C project add -A
    git -C project -c user.name=check -c user.email=check@example.invalid commit -qm "$1"
}

# A C loop and a Python module, the first of which head makes three times as long.
make_project() {
    git init -q -b main project
    echo 'int main(void) { for (volatile int i = 0; i < 10000000; i++); }' >project/spin.c
    echo 'VALUE = 1' >project/module.py
    cat >project/noisegate.yml <<END
build: cc -O1 -o spin spin.c
artifacts: [spin]
benchmarks: [{name: spin, run: ./spin}]
END
    commit base
    sed -i s/10000000/30000000/ project/spin.c
    commit head
}

check() {
    local prefix=$1 status=0 file
    for file in "${expected[@]}"; do
        [ -s "$prefix/$file" ] || die "$prefix lacks $file"
    done
    (cd project && "$prefix/bin/noisegate" run) >report 2>&1 || status=$?
    [ "$status" = 1 ] || die "$prefix gave exit $status for a regression: $(cat report)"
    echo "ok: $prefix"
}

git clone -q "file://$source" clone
cmake -S clone -B build "$@" >/dev/null
cmake --build build -j "$(nproc)" >/dev/null
cmake --install build --prefix installed >/dev/null
clone/packaging/package.sh build packages >/dev/null

expected=(lib/noisegate/launcher include/noisegate.h share/man/man1/noisegate.1
    share/bash-completion/completions/noisegate share/noisegate/noisegate.schema.json)
for helper in build/lib/noisegate/*; do
    expected+=("${helper#build/}")
done
rm -rf clone build
make_project

mv installed "moved prefix"
check "$scratch/moved prefix"

mkdir tarball
tar -C tarball --strip-components=1 -xf packages/*.tar.gz
if ldd tarball/bin/noisegate | grep ' => ' | grep -v /bundled/ | grep -Ev 'lib(c|m|resolv)\.so'; then
    die "the tarball needs those libraries from the system"
fi
check "$scratch/tarball"

if [ "$system" ]; then
    trap 'dpkg --remove noisegate >/dev/null; rm -rf "$scratch"' EXIT
    dpkg --install packages/*.deb >/dev/null
    check /usr
else
    dpkg-deb --extract packages/*.deb deb
    check "$scratch/deb/usr"
fi
