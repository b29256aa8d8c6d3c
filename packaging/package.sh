#!/bin/bash
# Makes the release files: a tarball, a .deb of the same tree, and their checksums.
#
#     package.sh WORK OUT
#
# They need only glibc 2.28, which RHEL 8 has. So the compiler, glibc's headers, CUPTI's headers and
# the libraries come from conda-forge, and the libraries are bundled. It runs on Debian 12, with
# micromamba and the packages of `./dev deps`. WORK is made afresh.
set -euo pipefail
shopt -s inherit_errexit
umask 022

glibc=2.28
# The tracer binds CUPTI at run time, so these headers serve CUDA 13 too.
cuda=12.4

source=$(cd "${BASH_SOURCE%/*}/.." && pwd)
out=${2:?usage: package.sh WORK OUT}
work=$(realpath -m "$1")/noisegate-package
tools=$work/tools
prefix=$work/deb/usr

die() {
    echo "package.sh: $*" >&2
    exit 1
}

# Libraries such as OpenSSL read settings from the prefix that they were installed for. Theirs is
# /usr, since on a user's machine anyone might be able to create the folder that we build in.
install_tools() {
    local platform=linux-${HOSTTYPE/x86_64/64}
    command -v micromamba >/dev/null || die "micromamba is needed, to install from conda-forge"
    micromamba create -y --log-level error -p "$tools" --relocate-prefix /usr --override-channels -c conda-forge \
        "sysroot_$platform=$glibc" "gcc_impl_$platform=14" \
        glib libgit2=1.9 libcurl libsqlite yaml elfutils xxhash zstd lz4-c zlib \
        'libarchive=*=lgpl*' \
        "cuda-version=$cuda" cuda-cupti-dev cuda-cudart-dev cuda-crt cuda-nvtx-dev >&2

    # These would give all that is linked an RPATH of the prefix.
    rm "$tools"/lib/gcc/*/*/specs

    # conda-forge lacks these two. Debian's use nothing recent of glibc.
    local system=/usr/lib/$HOSTTYPE-linux-gnu
    cp /usr/include/{cjson/cJSON.h,csv.h} "$tools/include"
    cp -P "$system"/lib{cjson,csv}.so* "$tools/lib"
    printf '%s\n' 'Name: libcjson' 'Description:' 'Version: 1' 'Libs: -lcjson' \
        >"$tools/lib/pkgconfig/libcjson.pc"
}

build() {
    CC=$tools/bin/$HOSTTYPE-conda-linux-gnu-gcc CFLAGS="-isystem $tools/include" \
        LDFLAGS="-L$tools/lib -Wl,-rpath-link,$tools/lib" CONDA_PREFIX=$tools \
        PKG_CONFIG_LIBDIR=$tools/lib/pkgconfig PKG_CONFIG_PATH='' \
        cmake -S "$source" -B "$work/build" -G Ninja --log-level=WARNING \
        -DCMAKE_PREFIX_PATH="$tools" -DPKG_CONFIG_ARGN=--define-prefix \
        -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=OFF -DCUDAToolkit_ROOT="$(echo "$tools"/targets/*)" \
        -DCMAKE_BUILD_RPATH="$tools/lib" -DNOISEGATE_CUPTI_FOLDER=/usr/local/cuda
    cmake --build "$work/build"
    cmake --install "$work/build" --prefix "$prefix" --strip >/dev/null
    [[ -s $prefix/lib/noisegate/libnoisegate-tracer.so ]] || die "the GPU tracer was not built"
}

# Copies the licence of a library's package into a folder, under the package's name and version.
copy_licence() {
    local library=$1 folder=$2 record package part
    if record=$(grep -l "\"lib/$library\"" "$tools"/conda-meta/*.json); then
        package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")
        mkdir -p "$folder/${package##*/}"
        for part in "$package"/{info/about.json,info/licenses,share/licenses}; do
            [[ ! -e $part ]] || cp -r "$part" "$folder/${package##*/}"
        done
    else
        package=$(dpkg -S "*/$library" | sed -n '1s/:.*//p')
        cp "/usr/share/doc/$package/copyright" \
            "$folder/$package-$(dpkg-query -W -f '${Version}' "$package")"
    fi
}

bundle_libraries() {
    local library bundled=$prefix/lib/noisegate/bundled licences=$prefix/share/doc/noisegate/bundled
    mkdir -p "$bundled" "$licences"
    LD_LIBRARY_PATH=$tools/lib ldd "$prefix/bin/noisegate" |
        awk -v tools="$tools/" 'index($0, "=> " tools) { print $1 }' |
        while read -r library; do
            install -m 644 -s "$tools/lib/$library" "$bundled"
            copy_licence "$library" "$licences"
        done
}

make_deb() {
    local architecture
    architecture=$(dpkg --print-architecture)
    mkdir "$work/deb/DEBIAN"
    cat >"$work/deb/DEBIAN/control" <<END
Package: noisegate
Version: $1
Architecture: $architecture
Maintainer: The noisegate project
Section: devel
Depends: libc6 (>= $glibc)
Recommends: ca-certificates, git
Suggests: git-lfs, linux-perf, python3
Description: A performance-regression gate for CI
 Builds two commits, runs them interleaved, and fails when one is slower beyond the noise.
END
    dpkg-deb --root-owner-group -Zgzip -z6 --build "$work/deb" \
        "$work/out/noisegate_$1_$architecture.deb" >/dev/null
}

rm -rf "$work"
mkdir -p "$work/out" "$out"
install_tools
build
bundle_libraries

version=$("$prefix/bin/noisegate" --version | cut -d' ' -f2)
name=noisegate-$version-linux-$HOSTTYPE
tar -C "$work/deb" --transform "s/^usr/$name/" --owner=0 --group=0 --sort=name \
    -czf "$work/out/$name.tar.gz" usr
"$source/packaging/check-tarball.sh" "$work/out/$name.tar.gz" "$tools"/*-conda-linux-gnu/sysroot
make_deb "$version"

(cd "$work/out" && sha256sum -- *.deb *.tar.gz >SHA256SUMS)
cp -v "$work"/out/* "$out"
