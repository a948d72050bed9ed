#!/usr/bin/env bash
# The one entry point: installs what is missing, builds, and runs.
#   ./build.sh                 build the kit and its harnesses
#   ./build.sh fuzz [ARGS]     run a campaign; any other aotstress command passes through the same way
#   ./build.sh test [NAME...]  run all checks and tests, or the named ones
#   ./build.sh bench [ARGS]    run the benchmarks
#   ./build.sh variant NAME... build only these variants (docs/architecture.md)
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$root/build

packages=(clang libclang-rt-dev lld llvm cmake ninja-build pkg-config afl++ bubblewrap mono-devel libglib2.0-dev
    libarchive-dev libjansson-dev libinih-dev libxxhash-dev libdw-dev libboost-context-dev)
test_packages=(libcmocka-dev clang-format clang-tidy shellcheck jq unzip procps)

say() {
    printf 'build.sh: %s\n' "$*" >&2
}

install_packages() {
    local missing=() package as_root=()
    if ! command -v apt-get >/dev/null; then
        [[ -e $build/aotstress ]] || say "there is no apt here; the build needs your system's equivalents of: $*"
        return
    fi
    local installed
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
    for package; do
        grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    [[ $(id -u) == 0 ]] || as_root=(sudo)
    if ! { "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"; } >&2; then
        say "could not install them; as root, run: apt-get install ${missing[*]}"
        exit 2
    fi
}

# Runs a build step, and shows what it printed only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        say "the build failed"
        exit 2
    }
}

# build_variant NAME [TARGET...]
build_variant() {
    local variant=$1 folder=$build/$1 compiler=clang settings=(AFL_QUIET=1)
    shift
    case $variant in
    release) folder=$build ;;
    afl) compiler=afl-clang-fast ;;
    cmplog) compiler=afl-clang-fast settings+=(AFL_LLVM_CMPLOG=1) ;;
    esac
    mkdir -p "$folder"
    if [[ ! -e $folder/build.ninja ]]; then
        say "building the $variant variant"
        quietly flock "$folder" env "${settings[@]}" cmake -S "$root" -B "$folder" -G Ninja \
            -DCMAKE_C_COMPILER="$compiler" -DVARIANT="$variant"
    fi
    quietly flock "$folder" env "${settings[@]}" ninja --quiet -C "$folder" "$@"
}

build_for_fuzzing() {
    build_variant release
    build_variant libfuzzer
    build_variant afl
    build_variant cmplog
}

# install_targets [ARGS...]: fetches the compilers that come from NuGet, and the versions that ARGS name with --target.
# Without the .NET SDK it says how to get them, and the rest goes on.
install_targets() {
    local word previous='' versions=()
    for word; do
        [[ $word != -- ]] || break
        [[ $word == *@* && ($word == --target=* || $previous == --target || $previous == -t) ]] && versions+=("${word#--target=}")
        previous=$word
    done
    "$build/aotstress" targets install >&2 || true
    ((${#versions[@]} == 0)) || "$build/aotstress" targets install "${versions[@]}" >&2
}

case ${1-} in
test | bench) install_packages "${packages[@]}" "${test_packages[@]}" ;;
*) install_packages "${packages[@]}" ;;
esac

case ${1-} in
'')
    build_for_fuzzing
    exit
    ;;
variant)
    for variant in "${@:2}"; do
        build_variant "$variant"
    done
    exit
    ;;
test)
    build_for_fuzzing
    build_variant selftest
    build_variant release tests
    build_variant asan all tests
    install_targets
    exec bash "$root/tests/run.sh" "${@:2}"
    ;;
bench)
    build_for_fuzzing
    build_variant release tests
    install_targets
    exec bash "$root/tests/bench/run.sh" "${@:2}"
    ;;
fuzz)
    build_for_fuzzing
    install_targets "$@"
    ;;
replay | minimize | targets)
    build_variant release
    build_variant libfuzzer
    [[ $1 == targets ]] || install_targets "$@"
    ;;
selftest)
    build_variant release
    build_variant selftest
    ;;
check)
    build_variant release
    install_targets "$@"
    ;;
*) build_variant release ;;
esac
exec "$build/aotstress" "$@"
