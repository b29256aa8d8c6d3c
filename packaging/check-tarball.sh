#!/bin/bash
# Runs a tarball under another glibc: its loader and its libraries, and nothing of this machine's.
# Every symbol of noisegate and its helpers has to resolve, and a gate has to catch a regression.
#
#     [CC=COMPILER] check-tarball.sh TARBALL SYSROOT
set -euo pipefail

tarball=${1:?usage: check-tarball.sh TARBALL SYSROOT}
glibc=$(realpath "${2:?usage: check-tarball.sh TARBALL SYSROOT}/lib64")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/a prefix"
export XDG_CACHE_HOME=$scratch/cache NOISEGATE_DB=$scratch/results.db NOISEGATE_LOCK=$scratch/lock
unset GITHUB_ACTIONS LD_LIBRARY_PATH

die() {
    echo "FAILED: $*" >&2
    exit 1
}

commit() {
    git add -A
    git -c user.name=check -c user.email=check@example.invalid commit -qm "$1"
}

mkdir "$prefix"
tar -C "$prefix" --strip-components=1 -xf "$tarball"
for file in lib/noisegate/{launcher,libnoisegate-tracer.so} include/noisegate.h \
    share/{man/man1/noisegate.1,bash-completion/completions/noisegate,noisegate/noisegate.schema.json}; do
    [[ -s $prefix/$file ]] || die "the tarball lacks $file"
done

# A newer build of a library may come to need others.
if find "$prefix/lib/noisegate/bundled" -type f |
    grep -vE '/lib(cjson|crypto|git2|glib-2.0|iconv|pcre2-8|ssh2|ssl|z)\.so'; then
    die "the tarball bundles more than noisegate needs"
fi

# noisegate finds its helpers from the running executable, which will be the loader.
cp "$glibc"/ld-linux*.so.? "$prefix/bin/loader"
loader=("$prefix/bin/loader" --inhibit-cache --library-path "$glibc")

for program in "$prefix"/bin/noisegate "$prefix"/lib/noisegate/*.so; do
    if readelf -d "$program" | grep -E 'R(UN)?PATH' | grep -v '\[.ORIGIN/[^:]*$'; then
        die "${program##*/} looks for libraries outside the tarball"
    fi
    # The loader lists what it loads, and each symbol or version that it cannot find.
    if LD_TRACE_LOADED_OBJECTS=1 LD_BIND_NOW=1 LD_WARN=1 "${loader[@]}" "$program" 2>&1 |
        grep -vF -e "$prefix/bin/loader (" -e "=> $prefix/" -e "=> $glibc/" -e linux-vdso; then
        die "${program##*/} needs more than the tarball and that glibc"
    fi
done

git init -q -b main "$scratch/project"
cd "$scratch/project"
echo 'int main(void) { for (volatile int i = 0; i < 10000000; i++); }' >spin.c
cat >noisegate.yml <<END
build: ${CC:-cc} -O1 -o spin spin.c
artifacts: [spin]
benchmarks: [{name: spin, run: ./spin}]
END
commit base
sed -i s/10000000/50000000/ spin.c
commit head

status=0
"${loader[@]}" "$prefix/bin/noisegate" run >"$scratch/report" 2>&1 || status=$?
((status == 1)) || die "exit $status for a regression: $(cat "$scratch/report")"
echo "${tarball##*/} caught a regression under $("${loader[@]}" "$glibc/libc.so.6" | sed -n 1p)"
