#!/bin/sh
# Builds the libFuzzer targets with clang, and runs each for a while.
#
#     tests/fuzz/run.sh [SECONDS [TARGET…]]        0 seconds only builds
#
# A target's corpus grows in build/fuzz/corpus, and an input that breaks it is left in build/fuzz.
set -eu
cd "$(dirname "$0")/../.."
seconds=${1:-20}
[ $# -eq 0 ] || shift
build=build/fuzz

seeds() {
    case $1 in
    config) ls examples/*/noisegate.yml tests/fuzz/seeds/config/* ;;
    phases) ls tests/fixtures/phases/* ;;
    result) ls tests/fuzz/seeds/result/* tests/fixtures/versions/*/*.json ;;
    trace) ls tests/fixtures/gpu/*/* ;;
    *) find tests/fixtures/formats tests/fuzz/seeds -type f \( -name "$1.*" -o -path "*/$1/*" \) ;;
    esac
}

[ -f $build/build.ninja ] ||
    cmake -S tests/fuzz -B $build -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug >/dev/null
cmake --build $build -- --quiet
[ "$seconds" -gt 0 ] || exit 0

status=0
for program in "$build"/fuzz-*; do
    name=${program##*/fuzz-}
    [ $# -eq 0 ] || printf '%s\n' "$@" | grep -qxF "$name" || continue
    corpus=$build/corpus/$name
    mkdir -p "$corpus"
    seeds "$name" | while read -r seed; do
        cp "$seed" "$corpus/$(echo "$seed" | tr / -)"
    done
    # A trace interns its names, and GLib abandons its table of them whenever that grows.
    [ "$name" = trace ] && leaks=0 || leaks=1
    if ASAN_OPTIONS=detect_leaks=$leaks G_SLICE=always-malloc G_DEBUG=fatal-warnings \
        "$program" "$corpus" -timeout=10 \
        -max_total_time="$seconds" -artifact_prefix="$build/$name-" 2>"$build/$name.log"; then
        printf '%-18s %s\n' "$name" "$(tail -n 1 "$build/$name.log")"
    else
        grep -v '^[#"]' "$build/$name.log" | tail -n 60
        status=1
    fi
done
exit $status
