#!/usr/bin/env bash
# Sourced by each end-to-end suite, which defines test_* functions and ends with `run_tests "$@"`.
# Each test runs under `set -e` in an empty folder of its own.
# shellcheck disable=SC2034 # the suites use these variables

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
seeds=$root/corpora/seeds
kit=$root/build/asan/aotstress # under ASan and UBSan
fast_kit=$root/build/aotstress # for bulk work
skip_status=77

fail() {
    printf '%s\n' "$*" >&2
    exit 1
}

# expect STATUS COMMAND...: runs the command into the files `out` and `err`.
expect() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    ((status == wanted)) || fail "status $status, not $wanted, from: $*"$'\n'"$(tail -n 40 out err)"
}

# contains FILE PATTERN
contains() {
    grep -qE -- "$2" "$1" || fail "no match for '$2' in $1:"$'\n'"$(head -n 40 "$1")"
}

# lacks FILE PATTERN
lacks() {
    ! grep -aE -- "$2" "$1" || fail "$1 matches '$2'"
}

# equal ACTUAL WANTED
equal() {
    [[ $1 == "$2" ]] || fail "got '$1', wanted '$2'"
}

# Skips the test for want of a tool; in CI that is a failure.
missing() {
    [[ -z ${CI-} ]] || fail "$1 is missing"
    exit "$skip_status"
}

# needs TARGET...
needs() {
    local target
    for target; do
        "$fast_kit" targets --json | jq -se --arg name "$target" 'any(.name == $name and .installed)' >/dev/null ||
            missing "$target"
    done
}

# run_tests [NAME...]
run_tests() {
    local name folder status names=("$@")
    (($#)) || mapfile -t names < <(compgen -A function test_)
    for name in "${names[@]}"; do
        folder=$(mktemp -d)
        mkdir "$folder/work"
        (
            set -euo pipefail
            cd "$folder/work"
            "$name"
        ) >"$folder/log" 2>&1
        status=$?
        case $status in
        0) echo "ok - $name" ;;
        "$skip_status") echo "ok - $name # SKIP" ;;
        *)
            echo "not ok - $name"
            sed 's/^/# /' "$folder/log"
            ;;
        esac
        rm -rf "$folder"
    done
}
