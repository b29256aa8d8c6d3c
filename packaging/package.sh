#!/bin/bash
# Makes the release files from a finished build: a .deb, a tarball that needs only glibc, and their
# checksums. It runs on Debian or Ubuntu, with dpkg-dev and file installed.
#
#     package.sh BUILD OUT
set -euo pipefail

build=${1:?usage: package.sh BUILD OUT}
out=${2:?usage: package.sh BUILD OUT}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
umask 022

name=$("$build/bin/noisegate" --version | tr ' ' -)-linux-$(uname -m)
prefix=$scratch/$name

# glibc's parts must be those of the machine's own loader.
bundle_libraries() {
    local library owner
    mkdir -p "$prefix/lib/noisegate/bundled" "$prefix/share/doc/noisegate/bundled"
    ldd "$prefix/bin/noisegate" | sed -n 's/.* => \(.*\) (0x.*/\1/p' |
        grep -Ev '/(ld-linux.*|libc|libm|libdl|librt|libpthread|libresolv)\.so' |
        while read -r library; do
            install -m 644 "$library" "$prefix/lib/noisegate/bundled/"
            owner=$(dpkg -S "*/${library##*/}" | sed -n '1s/:.*//p')
            cp "/usr/share/doc/$owner/copyright" "$prefix/share/doc/noisegate/bundled/$owner"
        done
}

cmake --install "$build" --prefix "$prefix" --strip >/dev/null
bundle_libraries
tar -C "$scratch" --owner=0 --group=0 --sort=name -czf "$prefix.tar.gz" "$name"
cpack --config "$build/CPackConfig.cmake" -B "$scratch" >&2

(cd "$scratch" && sha256sum -- *.deb *.tar.gz >SHA256SUMS)
mkdir -p "$out"
cp -v "$scratch"/{*.deb,*.tar.gz,SHA256SUMS} "$out"
