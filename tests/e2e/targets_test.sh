#!/usr/bin/env bash
# The `targets` command, and the built-in definitions on the real compilers.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

run=$root/build/tests/run_target
make_case=$root/build/tests/make_case

# reproduces FAULT PATTERN [KNOB...] TARGET: the fault gives one signature under two names and in both kinds of run, and
# its repro.sh tells it from a good assembly.
reproduces() {
    local fault=$1 pattern=$2
    shift 2
    "$make_case" "$fault" First.dll
    "$make_case" "$fault" 'Second name.DLL'
    "$run" --impatient "$@" First.dll | cut -f1,2 >first
    "$run" --repro "$fault" "$@" 'Second name.DLL' | cut -f1,2 >second
    contains first "$pattern"
    equal "$(<second)" "$(<first)"
    lacks "$fault/repro.sh" "$PWD|$root|$HOME/"
    expect 1 sh "$fault/repro.sh"
    "$make_case" endless-initializers "$fault/case/Second name.DLL"
    expect 0 sh "$fault/repro.sh"
    contains err 'gone \(status 0\)'
}

# passes [KNOB...] TARGET
passes() {
    expect 0 "$run" "$@" "$seeds/classes.dll" "$root/LICENSE"
    equal "$(cut -f1 out | xargs)" "ok rejected"
}

test_crossgen2() {
    needs crossgen2
    passes crossgen2
    reproduces stray-variable '^crash.IndexOutOfRangeException in Internal\.TypeSystem\.\w+\.InstantiateSignature$' crossgen2
    reproduces own-base '^crash.stack overflow in .*Internal\.TypeSystem\.TypeDesc\.InitializeRuntimeInterfaces' crossgen2
}

test_a_pruned_framework_changes_no_output() {
    needs crossgen2
    cat >sum.ini <<'END'
[target]
base = crossgen2
[link]
command = cksum out/compiled.dll
END
    "$run" --output sum.ini "$seeds"/*.dll | cut -f1-3 >whole
    "$run" --output --impatient sum.ini "$seeds"/*.dll | cut -f1-3 >pruned
    contains whole '^[0-9]+ [0-9]+ out/compiled.dll'
    diff whole pruned
}

test_ilc() {
    needs ilc
    passes mode=multifile ilc
    reproduces stray-variable '^crash.IndexOutOfRangeException in Internal\.TypeSystem\.' mode=multifile ilc
}

# Nothing calls the faulty method, so this shows that all of a library is compiled.
test_ilc_compiles_a_whole_program() {
    needs ilc
    "$make_case" stray-variable case.dll
    expect 0 "$run" ilc case.dll
    contains out '^crash.IndexOutOfRangeException'
}

test_mono_aot() {
    needs mono-aot
    passes mono-aot
    reproduces bad-name '^crash.Assertion: metadata.c: index < meta->heap_strings.size' mono-aot
    expect 0 "$run" mono-aot "$seeds/static_virtuals.dll"
    contains out '^not-run.mono-aot does not support static-virtual-methods'
}

test_mono_wasm() {
    needs mono-wasm
    passes mono-wasm
    reproduces bad-name '^crash.Assertion: metadata.c: index < meta->heap_strings.size' mono-wasm
}

test_coreclr_compiles_every_method_and_runs_none() {
    needs coreclr
    local fault faults=(bad-virtual bad-generic bad-initializer own-base endless-initializers)
    for fault in "${faults[@]}"; do
        "$make_case" "$fault" "$fault.dll"
    done
    expect 0 "$run" --repro repro coreclr "$seeds/classes.dll" "${faults[@]/%/.dll}" bad-virtual.dll
    equal "$(cut -f1,2 out | xargs)" "ok rejected InvalidProgramException rejected InvalidProgramException \
rejected InvalidProgramException rejected TypeLoadException ok rejected InvalidProgramException"
    expect 1 sh repro/repro.sh
}

test_the_model_targets() {
    local target
    for target in dispatch race tables; do
        needs "$target"
        expect 0 "$run" "$target" "$seeds/classes.dll"
        contains out '^ok'
    done
}

test_a_harness_gets_the_whole_case_from_the_runner_and_from_the_script() {
    mkdir fake
    cat >fake/race-libfuzzer <<'END'
#!/bin/sh
[ "$2" = case/control.dll ] || { echo "oracle: $(cksum <"$2" | tr 0-9 a-j)"; exit 77; }
END
    chmod +x fake/race-libfuzzer
    printf '[target]\nbase = race\n[folders]\nHARNESSES = fake\n' >own.ini
    "$make_case" with-schedule case.dll
    expect 0 "$run" --repro repro own.ini case.dll
    contains out "^crash.oracle: $(cksum <case.dll | tr 0-9 a-j)"
    HARNESSES=fake expect 1 sh repro/repro.sh
}

# Each value is tried once. ILC's whole programs take too long for that.
test_every_knob_value_passes() {
    local target setting quick
    for target in coreclr crossgen2 ilc mono-aot mono-wasm; do
        needs "$target"
        quick=()
        [[ $target != ilc ]] || quick=(mode=multifile)
        for setting in $("$kit" targets --json "$target" | jq -r '.knobs | to_entries[] | .key + "=" + .value[1:][]'); do
            expect 0 "$run" "${quick[@]}" "$setting" "$target" "$seeds/classes.dll"
            contains out '^ok'
        done
    done
}

test_the_listing() {
    expect 0 "$kit" targets --json
    equal "$(jq -r .name out | xargs)" "coreclr crossgen2 ilc mono-aot mono-wasm dispatch race tables"
    equal "$(jq -r 'select(.name == "ilc").knobs.mode[0]' out)" whole-program
    expect 0 "$kit" targets
    contains out '^crossgen2 '
}

test_bad_names_and_versions_are_refused() {
    local name
    for name in gcc crossgen2@ crossgen2@../../x 'crossgen2@9.0.1"/>' 'ilc@[9.0.1,)' $'ilc@9.0.1\n' mono-aot@6.8.0; do
        expect 2 "$kit" targets install "$name"
        equal "$(wc -l <err)" 1
    done
}

test_without_the_sdk_one_line_says_how_to_get_the_rest() {
    mkdir bin
    PATH=$PWD/bin XDG_CACHE_HOME=$PWD/cache "$kit" targets install >out 2>err
    equal "$(wc -l <err)" 1
    contains err 'to get coreclr, crossgen2, ilc, mono-wasm, install the .NET SDK'
}

# A fake SDK, whose restore makes the folders that crossgen2 needs and stops short while the file `broken` exists.
fake_sdk() {
    mkdir -p bin/sdk/7.0.100
    echo '<BundledNETCoreAppPackageVersion>7.0.5</BundledNETCoreAppPackageVersion>' \
        >bin/sdk/7.0.100/Microsoft.NETCoreSdk.BundledVersions.props
    cat >bin/dotnet <<END
#!/bin/sh
cat "\$2" >>'$PWD/restores'
cd "\$(mkdir -p "\$4" && echo "\$4")" || exit
compiler=microsoft.netcore.app.crossgen2.linux-x64/7.0.5 runtime=microsoft.netcore.app.runtime.linux-x64/7.0.5
mkdir -p \$compiler/tools \$runtime/runtimes/linux-x64/lib/net7.0
[ ! -e '$PWD/broken' ] || { echo 'fetch.csproj : error NU1301: no network'; exit 1; }
touch \$compiler/.nupkg.metadata \$runtime/.nupkg.metadata
END
    chmod +x bin/dotnet
    export PATH=$PWD/bin:$PATH XDG_CACHE_HOME="$PWD/my cache"
}

test_an_install_counts_only_when_it_is_whole() {
    fake_sdk
    touch broken
    expect 125 "$kit" targets install crossgen2
    contains err 'dotnet restore failed: error NU1301: no network'
    expect 0 "$kit" targets --json crossgen2
    equal "$(jq -c '[.version, .installed]' out)" '["7.0.5",false]'

    rm broken restores
    expect 0 "$kit" targets --json install crossgen2
    equal "$(<err) $(jq .installed out)" "aotstress: installing crossgen2 7.0.5 true"
    contains restores 'Crossgen2.linux-x64" Version="\[7.0.5\]"'

    rm restores
    expect 0 "$kit" targets install crossgen2
    [[ ! -s out && ! -s err && ! -e restores ]]
}

run_tests "$@"
