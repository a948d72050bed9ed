#!/usr/bin/env bash
# minimize, its archives, and replaying them.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

mutant=$root/build/tests/mutant
framework=/usr/lib/mono/4.5

# A "compiler" that crashes on any assembly whose listing matches a pattern.
fake_compiler() {
    # shellcheck disable=SC2016 # the script expands them
    printf '#!/bin/sh\n"%s" dump "$1" | grep -qE "%s" && kill -SEGV $$\nexit 0\n' "$fast_kit" "$1" >fake.sh
    chmod +x fake.sh
}

# crashing TARGET OPERATOR OUT: the first mutant of that kind on which the target crashes.
crashing() {
    local seed
    for seed in {1..100}; do
        "$mutant" "$seeds/classes.dll" "$2" "$seed" "$3"
        [[ $("$fast_kit" replay "$3" --target "$1" --json | jq -r .verdict) != crash ]] || return 0
    done
    fail "no mutant crashes $1"
}

test_a_valid_case_shrinks_to_a_few_valid_rows() {
    fake_compiler 'endfilter'
    expect 0 "$kit" minimize "$seeds/exceptions.dll" -o repro.zip --json -- ./fake.sh @@
    jq -e '.rows_after <= 8 and .rows_before > 20 and .bytes_after < .bytes_before and .runs > 1 and .class == "valid"' out
    unzip -q repro.zip -d repro
    equal "$(cd repro && find . -type f | LC_ALL=C sort | xargs)" \
        './ISSUE.md ./case/case.dll ./listing.il ./manifest.json ./output.txt ./repro.sh'
    contains repro/listing.il 'endfilter'
    expect 0 "$kit" check repro/case/case.dll
    expect 1 "$kit" replay repro.zip -- ./fake.sh @@
    contains out 'still failing'
    expect 0 "$kit" replay repro.zip -- true @@
    contains out 'fixed'
    expect 125 "$kit" replay repro.zip
    contains out 'give one after --'
}

test_a_private_library_keeps_only_what_the_failure_needs() {
    mkdir 'my projéct'
    cat >Helper.cs <<<'namespace SecretHelpers { public class SecretBase { public virtual int SecretCount() { return 1; } } }'
    cat >Main.cs <<'EOF'
namespace SecretApp {
    public class SecretWidget : SecretHelpers.SecretBase {
        public const string SecretKey = "SecretValue";
        public string SecretText() { return "SecretLiteral"; }
        public override int SecretCount() { lock (this) { return base.SecretCount() + KeepThisName(); } }
        static int KeepThisName() { return 2; }
    }
}
EOF
    echo SecretResource >SecretFile.txt
    mcs -t:library -out:'my projéct/SecretHelpers.dll' Helper.cs
    mcs -t:library -debug -out:SecretApp.dll -r:'my projéct/SecretHelpers.dll' -resource:SecretFile.txt Main.cs
    mv SecretApp.dll 'my projéct/Secret App.DLL'
    fake_compiler 'call.*KeepThisName'
    expect 0 "$kit" minimize 'my projéct/Secret App.DLL' -o 'out dir/repro.zip' -- ./fake.sh @@
    contains out 'names: KeepThisName$'
    unzip -p 'out dir/repro.zip' | tr -d '\0' >all
    lacks all "Secret|projéct|$PWD"
}

test_a_reference_that_the_failure_needs_travels_with_it() {
    mkdir app lib
    cat >Helper.cs <<<'public class SecretBase { public static void SecretCall() { } public int SecretOther; }'
    cat >Main.cs <<<'public class SecretUser : SecretBase { void SecretWork() { SecretCall(); } }'
    mcs -t:library -out:lib/SecretLib.dll Helper.cs
    mcs -t:library -out:app/App.dll -r:lib/SecretLib.dll Main.cs
    fake_compiler 'extends.*\[(SecretLib|a1)\]'
    expect 125 "$kit" minimize app/App.dll -o repro.zip -- ./fake.sh @@
    contains err 'SecretLib.*-r'
    expect 0 "$kit" minimize app/App.dll -r lib -o repro.zip -- ./fake.sh @@
    unzip -q repro.zip -d repro
    jq -e '.class == "valid" and .references == ["a1.dll"]' repro/manifest.json
    cat repro/case/* repro/listing.il >all
    lacks all Secret
}

test_a_fault_in_a_large_library_shrinks_to_one_method() {
    fake_compiler 'localloc'
    expect 0 "$fast_kit" minimize "$framework/System.Numerics.dll" -o repro.zip --json -- ./fake.sh @@
    jq -e '.rows_before > 1000 and .rows_after <= 10' out
}

test_a_fault_in_the_headers_is_kept() {
    cp "$seeds/generics.dll" odd.dll
    printf 'XYZW' | dd of=odd.dll bs=1 seek=80 conv=notrunc status=none
    # shellcheck disable=SC2016 # the inner shell expands it
    expect 0 "$kit" minimize odd.dll -o repro.zip -- sh -c '! grep -q XYZW "$1"' - @@
    contains out 'kept as bytes'
    unzip -q repro.zip -d repro
    contains repro/case/case.dll XYZW
}

test_real_compilers_give_the_same_archive_each_time_and_repro_sh_fails_alone() {
    needs crossgen2 mono-aot
    mkdir one two
    local target operator
    for target in crossgen2:nest_in_self crossgen2:break_operand mono-aot:break_heap_index; do
        operator=${target#*:} target=${target%:*}
        crashing "$target" "$operator" one/a.dll
        cp one/a.dll two/b.dll
        expect 0 "$kit" minimize one/a.dll --target "$target" --jobs 1 -o one/repro.zip --json
        jq -e '.rows_after <= 20 and .failure_rate == 1' out
        (cd two && TZ=Asia/Tokyo "$fast_kit" minimize b.dll --target "$target" --jobs 2 -o repro.zip)
        cmp one/repro.zip two/repro.zip
        expect 1 "$kit" replay one/repro.zip --json
        jq -e --arg target "$target" '.target == $target and .state == "still failing"' out
        unzip -q one/repro.zip -d "$operator"
        expect 1 sh "$operator/repro.sh"
        unzip -p one/repro.zip >all
        lacks all "$HOME/|/tmp/|/dev/shm"
    done
}

test_a_stored_archive_with_upgrades_opens_and_loses_them_where_they_are_not_needed() {
    local stored=$root/tests/stored/archive-2.zip
    expect 1 "$kit" replay "$stored" -- false @@
    expect 0 "$kit" minimize "$stored" -o plain.zip --json -- false @@
    jq -e '.rows_before == 30' out
    unzip -p plain.zip manifest.json | jq -e '.format == 1 and .references == [] and (has("upgrades") | not)'
}

test_dump_lists_upgrades() {
    { cat "$seeds/classes.dll" && printf '\x04\x05a.dll\0\0\0\0\x0b\0\0\0\x02\0\0\0AOTSCASE'; } >gone.case
    expect 0 "$kit" dump gone.case
    contains out '^// ==== upgrades/a.dll: gone at run time ====$'
}

test_what_does_not_fail_is_not_packed() {
    expect 1 "$kit" minimize "$seeds/generics.dll" -o repro.zip -- true @@
    contains err 'does not fail'
    [[ ! -e repro.zip ]]
}

test_an_existing_file_that_is_no_archive_is_not_replaced() {
    cp "$seeds/generics.dll" a.dll
    expect 2 "$kit" minimize a.dll -o a.dll -- false @@
    cmp a.dll "$seeds/generics.dll"
}

run_tests "$@"
