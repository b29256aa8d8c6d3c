#!/bin/bash
# Makes the release files: a tarball, a .deb of the same tree, and their checksums.
#
#     package.sh WORK OUT [x86_64|aarch64]
#
# They need only glibc 2.28, which RHEL 8 has. So the compiler, glibc's headers, CUPTI's headers and
# the large libraries come from conda-forge, and those are bundled. The others are Debian's, and are
# linked in. It runs on Debian 12, with micromamba and the packages of `./dev deps`, on a machine
# that can run the programs that it builds. WORK is made afresh.
set -euo pipefail
shopt -s inherit_errexit nullglob
umask 022

glibc=2.28
gcc=14
# The tracer binds CUPTI at run time, so these headers serve CUDA 13 too, on either architecture.
cuda=12.4

source=$(cd "${BASH_SOURCE%/*}/.." && pwd)
out=${2:?usage: package.sh WORK OUT [ARCHITECTURE]}
machine=${3:-$HOSTTYPE}
platform=linux-${machine/x86_64/64}
architecture=${machine/x86_64/amd64}
architecture=${architecture/aarch64/arm64}

work=$(realpath -m "$1")/noisegate-package-$machine
tools=$work/tools
sysroot=$tools/$machine-conda-linux-gnu/sysroot
libraries=$work/libraries
prefix=$work/deb/usr
licences=$prefix/share/doc/noisegate/bundled
export QEMU_LD_PREFIX=$sysroot

die() {
    echo "package.sh: $*" >&2
    exit 1
}

# Libraries such as OpenSSL read settings from the prefix that they were installed for. Theirs is
# /usr, since on a user's machine anyone might be able to create the folder that we build in.
install_from_conda() {
    local create=(micromamba create -y --log-level error --relocate-prefix /usr --override-channels -c conda-forge)
    command -v micromamba >/dev/null || die "micromamba is needed, to install from conda-forge"
    "${create[@]}" -p "$tools" "sysroot_$platform=$glibc" {gcc_impl,libstdcxx-devel}_"$platform=$gcc" \
        "cuda-version=$cuda" cuda-cupti-dev cuda-cudart-dev cuda-crt cuda-nvtx-dev >/dev/null
    "${create[@]}" -p "$libraries" --platform "$platform" libglib libgit2=1.9 openssl zlib >/dev/null

    # These would give all that is linked an RPATH of the prefix.
    rm -f "$tools"/lib/gcc/*/*/specs
    # Of libstdc++, only the demangler is linked in.
    rm -f "$libraries"/lib/libstdc++.*
    find "$tools" -path "*/$machine-conda-*" -name libstdc++.a -exec cp {} "$libraries/lib" \;
}

# An apt-get with lists of its own, for the architecture that is built for.
debian() {
    apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" \
        -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::SourceParts=/nonexistent \
        -o "Dir::Etc::SourceList=$work/debian/sources.list" -o "Dir::State=$work/debian" \
        -o Dir::State::status=/dev/null -o "Dir::Cache=$work/debian" "$@"
}

describe_library() {
    printf '%s\n' "Name: $1" Description: "Version: $2" "Libs: -L$libraries/lib $3" \
        >"$libraries/lib/pkgconfig/$1.pc"
}

# Linking takes from an archive only what is used, and binds it to our glibc. A shared libarchive
# would bring libxml2 along, and that ICU.
install_from_debian() (
    mkdir -p "$work"/debian/lists/partial
    cd "$work/debian"
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u |
        sed 's/.*/deb &\ndeb-src &/' >sources.list
    debian update
    debian download lib{acl1,archive,cjson,csv,elf,glib2.0,lz4,sqlite3,xxhash,yaml,zstd}-dev \
        libacl1 libcjson1 libcsv3 libelf1 liblz4-1 libxxhash0 libyaml-0-2
    debian source --download-only --only-source curl
    for package in *.deb; do
        dpkg-deb -x "$package" files
        copyright=files/usr/share/doc/${package%%_*}/copyright
        [[ ! -f $copyright ]] || cp "$copyright" "$licences/${package%_*}"
    done
    rm files/usr/lib/*/libg*.a # of GLib, only the headers are Debian's
    ln -sf libglib-2.0.so.0 "$libraries/lib/libglib-2.0.so"
    cp -r files/usr/include/{,cjson/,glib-2.0/}* files/usr/lib/*/glib-2.0/include/* "$libraries/include"
    cp -P files/usr/lib/*/{*.a,libcjson.so*} "$libraries/lib"
    while read -r name flags; do
        describe_library "$name" "$(sed -n 's/^Version: //p' files/usr/lib/*/pkgconfig/"$name.pc")" "$flags"
    done <<END
glib-2.0 -lglib-2.0
libarchive -larchive -lacl -lzstd -lpthread
libcjson -lcjson
libelf -lelf -lz
liblz4 -llz4
libxxhash -lxxhash
libzstd -lzstd -lpthread
sqlite3 -lsqlite3 -lm -ldl -lpthread
yaml-0.1 -lyaml
END
)

# Takes a name for the build, its source and its options.
compile() {
    CC=$tools/bin/$machine-conda-linux-gnu-gcc CFLAGS="-isystem $libraries/include" \
        LDFLAGS="-L$libraries/lib -Wl,--gc-sections,-rpath-link,$libraries/lib" CONDA_PREFIX=$tools \
        PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig PKG_CONFIG_PATH='' \
        cmake -B "$work/$1" -S "$2" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_PREFIX_PATH="$libraries" -DCMAKE_BUILD_RPATH="$libraries/lib" "${@:3}"
    cmake --build "$work/$1"
}

# Any ready-made libcurl brings Kerberos, IDN and more. Ours speaks HTTP and HTTPS, and is told at
# run time where the certificates are.
build_curl() {
    local curl=$work/debian/curl version
    dpkg-source -q --no-check -x "$work"/debian/curl_*.dsc "$curl"
    compile curl "$curl" -DHTTP_ONLY=ON -DCURL_CA_{BUNDLE,PATH}=none -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
        -D{BUILD_{CURL_EXE,SHARED_LIBS,TESTING},CURL_USE_{LIBPSL,LIBSSH2},USE_LIBIDN2,ENABLE_MANUAL}=OFF
    cp "$work"/curl/lib/libcurl.a "$libraries/lib"
    cp -r "$curl/include/curl" "$libraries/include"
    version=$(dpkg-parsechangelog -l "$curl/debian/changelog" -S Version)
    describe_library libcurl "$version" '-lcurl -lssl -lcrypto -lz -lpthread'
    cp "$curl/debian/copyright" "$licences/curl_$version"
}

build() {
    compile build "$source" -DPKG_CONFIG_ARGN=--define-prefix -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=OFF \
        -DCUDAToolkit_ROOT="$(echo "$tools"/targets/*)" -DNOISEGATE_CUPTI_FOLDER=/usr/local/cuda
    cmake --install "$work/build" --prefix "$prefix" --strip >/dev/null
    [[ -s $prefix/lib/noisegate/libnoisegate-tracer.so ]] || die "the GPU tracer was not built"
}

# Takes the records of conda's packages, and copies the licences of each under its name and version.
copy_licences() {
    local record package part
    for record; do
        package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")
        mkdir -p "$licences/${package##*/}"
        for part in "$package"/{info/about.json,info/licenses,share/licenses}; do
            [[ ! -e $part ]] || cp -r "$part" "$licences/${package##*/}"
        done
    done
}

# Bundles all that a file loads, but for glibc.
bundle_for() {
    local library bundled=$prefix/lib/noisegate/bundled records
    for library in $(readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ -e $libraries/lib/$library && ! -e $bundled/$library ]] || continue
        install -D -m 644 -s --strip-program "$tools/bin/$machine-conda-linux-gnu-strip" \
            "$libraries/lib/$library" "$bundled/$library"
        mapfile -t records < <(grep -l "\"lib/$library\"" "$libraries"/conda-meta/*.json)
        copy_licences "${records[@]}"
        bundle_for "$bundled/$library"
    done
}

make_deb() {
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
mkdir -p "$work/out" "$out" "$licences"
install_from_conda
install_from_debian
build_curl
build
bundle_for "$prefix/bin/noisegate"
copy_licences "$tools"/conda-meta/libstdcxx-devel*.json

version=$("$prefix/bin/noisegate" --version | cut -d' ' -f2)
name=noisegate-$version-linux-$machine
tar -C "$work/deb" --transform "s/^usr/$name/" --owner=0 --group=0 --sort=name \
    -czf "$work/out/$name.tar.gz" usr
CC=$tools/bin/$machine-conda-linux-gnu-gcc "$source/packaging/check-tarball.sh" "$work/out/$name.tar.gz" "$sysroot"
make_deb "$version"

cp -v "$work"/out/* "$out"
(cd "$out" && sha256sum -- *.deb *.tar.gz >SHA256SUMS)
