#!/usr/bin/env bash
# The real compilers still give the answers that the known causes imitate. When one is fixed upstream, see docs/causes.md.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

stored=$root/tests/stored/causes

# shows_its_causes TARGET: all its stored programs go into one batch.
shows_its_causes() {
    needs "$1" coreclr
    local file name
    expect 0 "$root/build/tests/try_programs" "$1" --patient "$stored"/*."$1".dll
    for file in "$stored"/*."$1".dll; do
        name=${file##*/}
        contains out "^$name .*\] ${name%%.*}\$"
    done
    lacks out unexplained
}

test_coreclr() {
    shows_its_causes coreclr
}

test_crossgen2() {
    shows_its_causes crossgen2
}

test_ilc() {
    shows_its_causes ilc
}

test_each_cause_is_documented_with_the_targets_that_list_it() {
    local name targets count=0
    while read -r name; do
        targets=$(cd "$root/harnesses/targets/definitions" && grep -lE "(^causes =|^   ).* $name( |\$)|^    $name( |\$)" -- *.ini |
            sed 's/\.ini$//' | paste -sd, | sed 's/,/, /g')
        contains "$root/docs/causes.md" "^\| \`$name\` \| $targets \|"
        count=$((count + 1))
    done < <(sed -n 's/^ *CAUSE([A-Z_]*, "\([a-z-]*\)".*/\1/p' "$root/lib/typesystem/deviation.h")
    ((count != 0)) || fail "no cause was found"
}

run_tests "$@"
