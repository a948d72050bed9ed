#!/usr/bin/env bash
# Running what a compiler makes, and comparing it with the reference. Faults are planted, so that no test depends on a
# compiler's own bugs.
# shellcheck source=tests/e2e/il_tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/il_tools.sh"

try=$root/build/tests/try_programs
run=$root/build/tests/run_target

# assemble NAME TEXT: makes NAME.dll.
assemble() {
    printf '%s\n' '.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }' \
        ".assembly '${1##*/}' {}" "$2" >source.il
    "$il_tools/ilasm" -quiet -dll -output="$1.dll" source.il >/dev/null
}

# program NAME CODE [IMPLEMENTATION_FLAG [MORE]]: CODE is its second observation of three.
program() {
    assemble "$1" ".class public Program {
        .method public static int32 call_0() noinlining { ldc.i4.7 ret }
        .method public static int32 call_1() noinlining ${3-} { $2 ret }
        .method public static int32 call_2() noinlining { ldc.i4.8 ret } } ${4-}"
}

# application NAME CODE [MORE]
application() {
    assemble "$1" ".class public App { .method public static int32 Main() { .entrypoint $2 ret } } ${3-}"
}

# constructor BASE
constructor() {
    echo ".method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void $1::.ctor() ret }"
}

# Makes faulty.ini, a compiler that reads the constant 1337 as 1338, crashes without a word
# on a type Silent, and names a type in the namespace Loud, though only in a pack.
faulty_crossgen2() {
    needs crossgen2
    needs_il_tools
    cat >faulty.ini <<'END'
[target]
base = crossgen2
[program]
compile = sh -c 'grep -aq Silent "$1" && kill -SEGV $$;
    grep -ao "Packed[0-9]*\.Loud" "$1" | sed "s/.*/Code generation failed for method \x27&\x27/;q" | grep . && exit 3;
    mkdir out/in && LC_ALL=C sed "s/\x20\x39\x05\x00\x00/\x20\x3a\x05\x00\x00/g" "$1" >"out/in/${1##*/}" &&
    shift && exec "$@"' sh "case/$ASSEMBLY"
    "$CROSSGEN2/crossgen2" "out/in/$ASSEMBLY" -o out/compiled.dll -r "$FRAMEWORK/*.dll" "$@" -O
END
}

# when_misread CODE
when_misread() {
    echo "ldc.i4 1337 ldc.i4 1336 sub ldc.i4.1 beq FINE $1 FINE: ldc.i4.0"
}

abort='ldstr "stop" call void [mscorlib]System.Environment::FailFast(string)'
print='call void [mscorlib]System.Console::WriteLine(int32)'

little_endian() {
    printf '%b' "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16)) 0)"
}

# with_library CASE OLD NEW: the case gets lib.dll as a reference, and as an upgrade.
with_library() {
    {
        printf '\x02\x07lib.dll' && little_endian "$(stat -c %s "$2")" && cat "$2"
        printf '\x04\x07lib.dll' && little_endian "$(stat -c %s "$3")" && cat "$3"
    } >footer
    { cat footer && little_endian "$(stat -c %s footer)" && little_endian 2 && printf AOTSCASE; } >>"$1"
}

# Makes kept.dll, changed.dll and gone.dll, which call a library that stays, changes and goes.
skewed_programs() {
    local name
    mkdir old new
    assemble old/lib '.class public L { .method public static int32 M() { ldc.i4.1 ret } }'
    assemble new/lib '.class public L { .method public static int32 M() { ldc.i4.2 ret } }'
    for name in kept changed gone; do
        program "$name" "call int32 [lib]L::M() ${1-}" '' '.assembly extern lib {}'
    done
    : >nothing
    with_library kept.dll old/lib.dll old/lib.dll
    with_library changed.dll old/lib.dll new/lib.dll
    with_library gone.dll old/lib.dll nothing
}

test_each_target_runs_its_own_code_against_the_upgrades() {
    needs crossgen2 ilc coreclr mono-aot
    needs_il_tools
    skewed_programs
    program thrower 'newobj instance void Mine::.ctor() throw' '' '.class public Mine extends [mscorlib]System.Exception {
        .method public specialname rtspecialname instance void .ctor() {
            ldarg.0 call instance void [mscorlib]System.Exception::.ctor() ret } }'
    local target
    for target in crossgen2 ilc coreclr mono-aot; do
        expect 0 "$try" "$target" --answers kept.dll changed.dll gone.dll thrower.dll
        contains out '^kept.dll call_1: 1$'
        contains out '^changed.dll call_1: 2$'
        contains out '^gone.dll call_1: System.IO.FileNotFoundException'
        contains out '^thrower.dll call_1: Mine'
        contains out '^4 programs, 4 ok; 12 observations, 1[0-2] proven'
    done
    expect 1 "$try" crossgen2 bubble=on changed.dll
    contains out 'not-run: a reference may change only with bubble=off'
    expect 1 "$try" crossgen2 platform=linux-arm64 kept.dll
    expect 1 "$try" mono-wasm kept.dll
}

test_a_pack_answers_as_its_programs_do_alone() {
    needs coreclr
    "$try" coreclr --answers --count 16 --family skew | grep dll >packed
    "$try" coreclr --answers --count 16 --family skew --batch 1 | grep dll >alone
    contains packed Exception
    diff packed alone
}

test_stoppers_cost_the_others_nothing() {
    faulty_crossgen2
    program good 'ldc.i4.1'
    program wrong 'ldc.i4 1337'
    program silent 'ldc.i4.1' '' '.class public Silent {}'
    program loud 'ldc.i4.1' '' '.class public Loud.C {}'
    program crashes "$(when_misread "$abort")"
    program hangs "$(when_misread 'SPIN: br SPIN')"
    program always "$abort ldc.i4.0"
    cp wrong.dll last.dll
    expect 0 "$try" faulty.ini -o found good.dll loud.dll crashes.dll wrong.dll silent.dll always.dll hangs.dll last.dll
    equal "$(cd found && echo *)" 'crashes.dll hangs.dll last.dll loud.dll silent.dll wrong.dll'
    contains out '^silent.dll: crash: SIGSEGV'
    contains out '^loud.dll: crash: exit status 3'
    contains out '^crashes.dll call_1: a crash, expected 0 \[call: a crash instead of a value\]'
    contains out '^hangs.dll call_1: a hang, expected 0 '
    contains out '^last.dll call_1: 1338, expected 1337 '
    contains out '^8 programs, 2 ok; .* 4 wrong'

    expect 1 "$kit" replay found/wrong.dll --target faulty.ini
    contains out 'wrong-result: call: a value instead of a class method$'
    contains out '^ +expected: 1337'
    contains out '^ +actual: +1338'
}

test_a_class_that_does_not_load_stops_no_other_program() {
    faulty_crossgen2
    program wrong 'ldc.i4 1337'
    assemble unloadable '.class public Program extends [mscorlib]System.String {
        .method public static int32 call_0() noinlining { ldc.i4.7 ret } }'
    expect 0 "$try" faulty.ini unloadable.dll wrong.dll
    contains out '^wrong.dll call_1: 1338, '
    contains out '^2 programs, 1 ok; .* 1 wrong'
}

test_what_the_jit_compiled_is_no_wrong_result() {
    faulty_crossgen2
    program jitted 'ldc.i4 1337' aggressiveoptimization
    program crashes "$(when_misread "$abort")" aggressiveoptimization
    expect 0 "$try" faulty.ini jitted.dll crashes.dll
    contains out '^jitted.dll call_1: 1338, .*\(not proven\)$'
    contains out '^crashes.dll call_1: a crash, .*\(not proven\)$'
    contains out '^2 programs, 2 ok; .* 0 wrong'
}

# broken BASE KEY_LINE PATTERN
broken() {
    printf '[target]\nbase = %s\n[program]\n%s\n' "$1" "$2" >broken.ini
    expect 1 "$try" broken.ini --count 2
    contains out "not-run: .*$3"
}

# shellcheck disable=SC2016 # it is the definitions' text
test_the_control_finds_a_broken_set_up() {
    needs crossgen2 mono-aot
    broken crossgen2 'run = coreclr out/compiled.dll "$@"' 'the log does not show'
    broken crossgen2 'run = log_jit; coreclr "running/$ASSEMBLY" "$@"' 'does not prove'
    broken crossgen2 'reference = echo no runtime >&2' 'does not start: no runtime'
    broken mono-aot 'run = mono "$@"' 'does not prove'
}

test_an_application_is_compared() {
    faulty_crossgen2
    mkdir 'my apps'
    application 'my apps/same' "ldc.i4.5 $print ldc.i4.3"
    application 'my apps/prints it' "ldc.i4.5 $print ldc.i4 1337 $print ldc.i4.0"
    application 'my apps/status' 'ldc.i4 1337 ldc.i4 1330 sub'
    application 'my apps/throws' "$(when_misread 'ldnull throw')"
    application 'my apps/unsteady' "call valuetype [mscorlib]System.Guid [mscorlib]System.Guid::NewGuid()
        box [mscorlib]System.Guid call void [mscorlib]System.Console::WriteLine(object) ldc.i4.0"
    application 'my apps/lazy' "ldc.i4 1337 $print ldc.i4.0" ".class public beforefieldinit Lazy {
        .method private static specialname rtspecialname void .cctor() { ldc.i4.1 $print ret } }"
    expect 1 "$kit" replay 'my apps'/* --target faulty.ini --jobs 1
    contains out 'same.dll: faulty: ok$'
    contains out 'prints it.dll: faulty: wrong-result: output: other text$'
    contains out '^ +line 2 of the output$'
    contains out 'status.dll: faulty: wrong-result: end: the wrong exit status$'
    contains out 'throws.dll: faulty: wrong-result: end: NullReferenceException instead of an exit status$'
    contains out 'unsteady.dll: faulty: ok: not compared: it differs from run to run$'
    contains out 'lazy.dll: faulty: ok: not compared: .*beforefieldinit initializer of Lazy'
}

test_repro_script_shows_a_wrong_result() {
    faulty_crossgen2
    skewed_programs 'ldc.i4 1337 add'
    expect 0 "$try" faulty.ini -o found changed.dll
    expect 0 "$run" --compare --repro repro faulty.ini found/changed.dll
    contains out '^wrong-result'
    lacks repro/repro.sh "$PWD|$root|$HOME/"
    expect 1 sh repro/repro.sh
    contains out '^-call_1: 1339$'
    contains out '^\+call_1: 1340$'
    : >repro/case/upgrades/lib.dll
    expect 0 sh repro/repro.sh
}

test_without_a_sandbox_only_generated_programs_run() {
    needs crossgen2
    needs_il_tools
    program good 'ldc.i4.1'
    mkdir bin
    printf '#!/bin/sh\nexit 1\n' >bin/bwrap
    chmod +x bin/bwrap
    PATH=$PWD/bin:$PATH expect 1 "$try" crossgen2 good.dll
    contains out 'not-run: .*bubblewrap cannot start'
    PATH=$PWD/bin:$PATH expect 0 "$try" crossgen2 --count 2
}

test_minimize_keeps_of_a_program_what_the_wrong_result_needs() {
    faulty_crossgen2
    skewed_programs
    program big 'call int32 [lib]L::M() pop newobj instance void Derived::.ctor() callvirt instance int32 Base::Get()' '' \
        ".assembly extern lib {} .class public Unused {}
        .class public Base { .method public virtual int32 Get() { ldc.i4 1001 ret } $(constructor '[mscorlib]System.Object') }
        .class public Derived extends Base { .method public virtual int32 Get() { ldc.i4 1337 ret } $(constructor Base) }"
    with_library big.dll old/lib.dll new/lib.dll
    expect 0 "$try" faulty.ini -o found big.dll
    expect 0 "$kit" minimize found/big.dll --target faulty.ini -o repro.zip --json
    jq -e '.runs <= 15 and .kept == [] and .signature == "call: a value instead of a class method"' out
    unzip -q repro.zip -d repro
    jq -e '.format == 2 and .references + .upgrades == [] and .wrong_result.observation == "call_1"' repro/manifest.json
    (($(grep -c '^\.class' repro/listing.il) <= 2))
    lacks repro/listing.il 'call_[02]|Derived'
    head repro/ISSUE.md >start
    contains start '^actual: +1338'
    expect 1 sh repro/repro.sh
}

test_minimize_keeps_of_an_application_the_same_difference() {
    needs mono-aot
    needs_il_tools
    cat >faulty.ini <<'END'
[target]
base = mono-aot
[program]
compile = sh -c 'mkdir out/in && LC_ALL=C sed "s/\x20\x39\x05\x00\x00/\x20\x3a\x05\x00\x00/g" "$1" >"out/in/${1##*/}" &&
    shift && exec "$@"' sh "case/$ASSEMBLY" "$MONO/mono-sgen" --aot=nodebug,outfile=out/compiled.so "out/in/$ASSEMBLY"
END
    application app "ldc.i4 1337 neg $print ldc.i4 1337 $print ldc.i4.0" '.class public Secret {}'
    expect 0 "$fast_kit" minimize app.dll --target faulty.ini -o repro.zip
    unzip -q repro.zip -d repro
    contains repro/output.txt 'expected: -1337$'
    contains repro/listing.il '\.entrypoint'
    equal "$(grep -c WriteLine repro/listing.il)" 1
    lacks repro/listing.il Secret
    contains repro/ISSUE.md "other than on Mono's JIT"
}

test_wrong_results_of_a_real_compiler_shrink_to_a_few_types_and_fail_alone() {
    needs crossgen2
    expect 0 "$root/build/tests/shrink_suspects" crossgen2 dispatch 1 400 2 unknown found
    jq -se 'map(select(.seed)) | length > 0 and all(.alone and .types <= 6 and .rows < .rows_before and .rounds <= 6)' out
}

run_tests "$@"
