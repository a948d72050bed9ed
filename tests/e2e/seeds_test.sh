#!/usr/bin/env bash
# The seeds: each assembly is what its source gives, is valid, and passes the real targets but for the known exceptions.
# shellcheck source=tests/e2e/il_tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/il_tools.sh"

# Another build of ilasm may lay the file out differently, and the MVID is a hash of the file.
test_each_assembly_is_what_its_source_gives() {
    needs_il_tools
    local file
    bash "$seeds/assemble.sh" -o .
    equal "$(echo ./*.dll)" "$(cd "$seeds" && echo ./*.dll)"
    for file in *.dll; do
        disassemble_alike "$seeds/$file" "$file" '^// MVID'
    done
}

test_the_recipe_gives_the_same_bytes_each_time() {
    needs_il_tools
    mkdir first 'second folder'
    bash "$seeds/assemble.sh" -o first "$seeds"/{classes,manifest}.il
    bash "$seeds/assemble.sh" -o 'second folder' "$seeds"/{classes,manifest}.il
    diff -r first 'second folder'
}

test_the_seeds_are_valid() {
    needs coreclr
    "$root/build/tests/write_seeds"
    expect 1 "$fast_kit" check --json ./*.dll
    equal "$(jq -r 'select(.class != "valid").file' out | xargs)" "./debug_tables.dll ./wide_indexes.dll"
}

# passes_all_but NAMES [KNOB...] TARGET: docs/seeds.md says what the target does with the named seeds.
passes_all_but() {
    needs "${!#}"
    "$root/build/tests/write_seeds"
    local name
    for name in $1; do
        rm "$name.dll"
    done
    expect 0 "$root/build/tests/run_target" "${@:2}" ./*.dll
    contains out "^ok"
    lacks out "^[^o]|^out"
}

test_coreclr_accepts_the_seeds() {
    passes_all_but "wide_indexes" coreclr
}

test_crossgen2_compiles_the_seeds() {
    passes_all_but "platform_tables" crossgen2
}

test_ilc_compiles_the_seeds() {
    passes_all_but "platform_tables" mode=multifile ilc
}

test_mono_compiles_the_seeds() {
    passes_all_but "edit_log function_pointers static_virtuals wide_indexes" mono-aot
}

test_mono_for_webassembly_compiles_the_seeds() {
    passes_all_but "" mono-wasm
}

run_tests "$@"
