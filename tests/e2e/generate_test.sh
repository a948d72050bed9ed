#!/usr/bin/env bash
# Generated programs, before the real runtime and compilers.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

tools=$root/build/tests

framework() {
    local name version folder newest
    while read -r name version folder; do
        [[ $name != Microsoft.NETCore.App ]] || newest=${folder:1:-1}/$version
    done < <(dotnet --list-runtimes)
    echo "$newest"
}

test_coreclr_accepts_every_valid_program() {
    needs coreclr
    expect 0 "$tools/write_programs" "$(framework)" 1 500 any programs
    local count valid
    count=$(tail -n 1 out | cut -d ' ' -f 1)
    expect 1 "$fast_kit" check --json programs/*.dll # some are skewed
    mapfile -t valid < <(jq -r 'select(.class == "valid") | .file' out)
    equal "${#valid[@]}" "$count"
    ((count > 300)) || fail "only $count programs are valid"
    expect 0 "$fast_kit" replay --target coreclr --json "${valid[@]}"
    equal "$(jq -r .verdict out | sort -u)" ok
}

test_the_dispatch_family_makes_crossgen2_call_a_wrong_method() {
    needs crossgen2
    expect 0 "$tools/try_programs" crossgen2 --family dispatch --count 400 --predict --quiet
    contains out 'wrong-result: call: a class method instead of a default method'
}

run_tests "$@"
