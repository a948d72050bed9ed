#!/usr/bin/env bash
# The type loader on real libraries, and the harnesses' core library.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

load_types=$root/build/tests/load_types
core=$root/harnesses/fuzz/core

test_every_type_and_reference_of_the_dotnet_frameworks_loads() {
    command -v dotnet >/dev/null || missing dotnet
    local name version folder
    local -A newest
    while read -r name version folder; do
        newest[$name]=${folder:1:-1}/$version
    done < <(dotnet --list-runtimes)
    for folder in "${newest[@]}"; do
        expect 0 "$load_types" -r "${newest[Microsoft.NETCore.App]}" -r "$folder" "$folder"/*.dll
        contains out '^[0-9]{4,} types, [0-9]{4,} references, 0 failures'
    done
}

test_every_type_and_reference_of_monos_libraries_loads() {
    local folder=/usr/lib/mono/4.5
    [[ -f $folder/mscorlib.dll ]] || missing mono
    expect 0 "$load_types" -r "$folder" -r "$folder/Facades" "$folder"/mscorlib.dll "$folder"/System*.dll
    contains out '^[0-9]{4,} types, [0-9]{4,} references, 0 failures'
}

test_a_missing_reference_is_reported() {
    expect 1 "$load_types" "$seeds/classes.dll"
    contains out ': missing-assembly at classes '
}

test_the_core_library_has_all_that_the_seeds_use() {
    expect 0 "$load_types" -r "$core" "$core/mscorlib.dll" "$seeds"/*.dll
}

test_the_core_library_is_built_from_its_source() {
    command -v dotnet >/dev/null || missing dotnet
    bash "$seeds/assemble.sh" -o . "$core/mscorlib.il"
    "$fast_kit" dump mscorlib.dll | grep -vi mvid >built
    "$fast_kit" dump "$core/mscorlib.dll" | grep -vi mvid | diff - built
}

run_tests "$@"
