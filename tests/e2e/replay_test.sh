#!/usr/bin/env bash
# replay, and what every command says to a file that is no assembly.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

test_a_folder_gives_a_verdict_for_each_file_and_target() {
    needs crossgen2 mono-aot
    mkdir -p 'a corpüs/deeper'
    cp "$seeds/generics.dll" 'a corpüs/Good One.DLL'
    echo notes >'a corpüs/README.txt'
    expect 0 "$kit" replay 'a corpüs' -t crossgen2 -t mono-aot --json
    equal "$(jq -r '[.file, .target, .verdict, .signature] | join("|")' out | xargs -d '\n')" \
        'a corpüs/Good One.DLL|crossgen2|ok| a corpüs/Good One.DLL|mono-aot|ok|'
    "$root/build/tests/mutant" "$seeds/classes.dll" nest_in_self 1 'a corpüs/deeper/id:000001'
    expect 1 "$kit" replay 'a corpüs' -t crossgen2
    contains out 'id:000001: crossgen2: crash: stack overflow'
    contains out '2 files: 1 ok, 1 crash'
}

test_an_assembly_without_its_reference_is_not_run() {
    needs mono-aot
    mkdir app lib
    echo 'public class A { }' >a.cs
    mcs -t:library -out:lib/Needed.dll a.cs
    echo 'public class B : A { }' >b.cs
    mcs -t:library -out:app/App.dll -r:lib/Needed.dll b.cs
    expect 125 "$kit" replay app/App.dll -- false @@
    contains out 'not-run: it refers to the assembly Needed'
    expect 1 "$kit" replay app/App.dll --as-is -- false @@
    expect 0 "$kit" replay app/App.dll -r lib -t mono-aot
}

# one_line STATUS PATTERN COMMAND...
one_line() {
    expect "$1" "${@:3}"
    cat out err >all
    equal "$(wc -l <all)" 1
    contains all "$2"
}

test_a_file_that_is_no_assembly_gets_one_line() {
    needs crossgen2
    : >empty.dll
    head -c 700 "$seeds/generics.dll" >cut.dll
    cp /bin/true native.dll
    truncate -s 2G huge.dll
    local file pattern
    while read -r file pattern; do
        one_line 125 "$pattern" "$kit" replay "$file"
        one_line 2 "$pattern" "$kit" minimize "$file" -t crossgen2 -o a.zip
        one_line 2 "$pattern" "$kit" fuzz "$file"
    done <<<$'empty.dll is empty\ncut.dll cut off\nnative.dll not a .NET assembly'
    while read -r file pattern; do
        one_line 2 "$pattern" "$kit" replay "$file"
        one_line 2 "$pattern" "$kit" minimize "$file" -t crossgen2 -o a.zip
        one_line 2 "$pattern" "$kit" fuzz "$file"
    done <<<$'huge.dll larger than the limit\nabsent.dll No such file'
    [[ ! -e aotstress-out && ! -e a.zip ]]
}

test_a_missing_compiler_gets_one_line() {
    export XDG_CACHE_HOME=$PWD/cache
    one_line 125 'crossgen2.*install' "$kit" replay "$seeds/generics.dll" -t crossgen2
    one_line 125 'crossgen2.*install' "$kit" minimize "$seeds/generics.dll" -t crossgen2 -o a.zip
    one_line 125 'crossgen2.*install' "$kit" fuzz -t crossgen2
    one_line 2 'no target' "$kit" replay "$seeds/generics.dll" -t nonesuch
}

test_a_wrong_call_gets_one_line() {
    one_line 2 'no command' "$kit" frobnicate
    one_line 2 'Unknown option' "$kit" replay --frobnicate
    one_line 2 'no time' "$kit" fuzz --time 5parsecs
    one_line 2 'jobs' "$kit" fuzz --jobs 0
    one_line 2 'fail-on' "$kit" fuzz --fail-on sometimes
    one_line 2 'one --target' "$kit" minimize "$seeds/generics.dll" -o a.zip
}

# The archives in tests/stored were written by earlier releases, and every later one must open them.
test_stored_archives_open() {
    expect 1 "$kit" replay "$root/tests/stored/campaign-1/archives" --json -- false @@
    jq -e '.state == "failing differently"' out
}

test_inputs_that_once_broke_a_harness_pass() {
    local folder
    for folder in "$root"/tests/regressions/*/; do
        "$root/build/harnesses/$(basename "$folder")-libfuzzer" "$folder"*
    done
    expect 0 "$kit" replay "$seeds/generics.dll" -t tables -t dispatch -t race
}

run_tests "$@"
